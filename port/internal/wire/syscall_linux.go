//go:build amd64 || arm64

package wire

import (
	"syscall"
	"unsafe"
)

// These calls never block, so they skip the scheduler's bookkeeping, which would wake its monitor thread.

func receive(fd uintptr, into []byte) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(syscall.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&into[0])), uintptr(len(into)), 0, 0, 0)
	return int(n), errno
}

func transmit(fd uintptr, text string) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(syscall.SYS_SENDTO, fd, uintptr(unsafe.Pointer(unsafe.StringData(text))), uintptr(len(text)), syscall.MSG_NOSIGNAL, 0, 0)
	return int(n), errno
}
