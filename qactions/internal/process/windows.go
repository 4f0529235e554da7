//go:build windows

package process

import (
	"os"
	"syscall"
)

// ownGroup keeps a console's Ctrl-C from the worker.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func input() *os.File { return os.Stdin }
