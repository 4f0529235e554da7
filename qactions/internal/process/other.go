//go:build !linux

package process

import "os"

func executable() (string, error) { return os.Executable() }

// setMemoryLimit reports false: only Linux counts a Go heap against RLIMIT_DATA.
func setMemoryLimit(int64) bool { return false }
