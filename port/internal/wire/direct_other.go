//go:build !unix

package wire

import (
	"net"
	"syscall"
)

// Without non-blocking system calls every connection takes the portable path.

func rawConn(net.Conn) syscall.RawConn { return nil }

func (c *Conn) stepDirect(uintptr) bool { return true }

func (c *Conn) datagramDirect(uintptr) bool { return true }

func socketQuiet(uintptr) bool { return false }
