//go:build unix

package port

import (
	"fmt"
	"syscall"
)

// fileLimit names the limit on open files.
func fileLimit() string {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return "`ulimit -n`"
	}
	return fmt.Sprintf("`ulimit -n` (now %d)", limit.Cur)
}
