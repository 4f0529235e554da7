package process

import (
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// timerSlack is how late the kernel may end a worker's sleeps. Whenever a Go process wakes up, the runtime's monitor
// thread interrupts it some sixty times, 20 µs apart. The slack turns those into one or two interruptions.
const timerSlack = 2 * time.Millisecond

// launch starts the worker with timerSlack, which it inherits from the thread that forks it.
func launch(cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(timerSlack), 0, 0, 0) == nil {
		defer func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) }() // 0 is the thread's default
	}
	return cmd.Start()
}
