//go:build !linux

package process

import (
	"io"
	"os"
	"os/exec"
)

func executable() (string, error) { return os.Executable() }

// confine reports false: only Linux counts a Go heap against RLIMIT_DATA.
func confine(int64) bool { return false }

func launch(cmd *exec.Cmd) error { return cmd.Start() }

func direct(pipe *os.File) io.ReadWriter { return pipe }
