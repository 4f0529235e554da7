//go:build unix

package port

import (
	"fmt"
	"math"
	"syscall"
)

// openFileLimit returns the soft limit, which the Go runtime has already raised as far as it may.
func openFileLimit() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// fileLimit names the limit on open files.
func fileLimit() string { return fmt.Sprintf("`ulimit -n` (now %d)", openFileLimit()) }
