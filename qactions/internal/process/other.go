//go:build !linux

package process

import (
	"os"
	"os/exec"
)

func executable() (string, error) { return os.Executable() }

// setMemoryLimit reports false: only Linux counts a Go heap against RLIMIT_DATA.
func setMemoryLimit(int64) bool { return false }

func launch(cmd *exec.Cmd) error { return cmd.Start() }
