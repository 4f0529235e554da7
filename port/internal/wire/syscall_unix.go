//go:build unix && !(linux && (amd64 || arm64))

package wire

import (
	"errors"
	"syscall"
)

func receive(fd uintptr, into []byte) (int, syscall.Errno) {
	return withErrno(syscall.Read(int(fd), into))
}

func transmit(fd uintptr, text string) (int, syscall.Errno) {
	return withErrno(syscall.Write(int(fd), []byte(text)))
}

func withErrno(n int, err error) (int, syscall.Errno) {
	errno, _ := errors.AsType[syscall.Errno](err)
	return n, errno
}
