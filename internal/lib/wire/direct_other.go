//go:build !unix

package wire

import (
	"net"
	"syscall"
)

// Without non-blocking system calls every connection takes the portable path.

func rawConn(net.Conn) syscall.RawConn { return nil }

// Light returns socket, as this system has no lighter way to use it.
func Light(socket net.Conn) net.Conn { return socket }

func (c *Conn) stepDirect(uintptr) bool { return true }

func socketQuiet(uintptr) bool { return false }
