//go:build unix

package process

import (
	"os"
	"syscall"
)

// ownGroup keeps a terminal's Ctrl-C from the worker.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// input returns standard input, read through Go's poller: a blocking read would hold the only thread that runs scripts.
func input() *os.File {
	if syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), "stdin")
}
