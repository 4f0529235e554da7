//go:build !unix

package wire

import (
	"net"
	"syscall"
)

// Without non-blocking system calls every connection takes the portable path.

func rawConn(net.Conn) syscall.RawConn { return nil }

func (c *Conn) stepDirect(uintptr) bool { return true }

func (c *Conn) readDirect(uintptr) bool { return true }

func socketIdle(uintptr, []byte) bool { return false }
