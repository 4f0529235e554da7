//go:build !linux

package process

import "os"

func executable() (string, error) { return os.Executable() }

// confine reports false: only Linux counts a Go heap against RLIMIT_DATA.
func confine(int64) bool { return false }
