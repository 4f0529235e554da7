package process

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// After each pause of a Go process, its first ordinary system call wakes the runtime's monitor thread, which then
// interrupts the work some sixty times, 20 µs apart. This file spares both ends of a worker's pipes most of that.

// timerSlack is how late the kernel may end a worker's sleeps. A worker needs its monitor thread, to stop a script that loops.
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

// directPipe is the parent's end of a pipe. It is in non-blocking mode, so its system calls need no word to the scheduler.
type directPipe struct{ raw syscall.RawConn }

func direct(pipe *os.File) io.ReadWriter {
	raw, _ := pipe.SyscallConn() // fails only for a nil file
	return directPipe{raw}
}

func (p directPipe) Read(into []byte) (int, error) {
	n, err := transfer(p.raw.Read, unix.SYS_READ, into)
	if n == 0 && err == nil && len(into) > 0 {
		err = io.EOF
	}
	return n, err
}

func (p directPipe) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var n int
		n, err = transfer(p.raw.Write, unix.SYS_WRITE, data[written:])
		written += n
	}
	return written, err
}

// transfer makes one read or write, as soon as the pipe is ready for it.
func transfer(whenReady func(func(fd uintptr) bool) error, call uintptr, data []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := whenReady(func(fd uintptr) bool {
		n, _, errno = unix.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
		return errno != unix.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, errno
	}
	return int(n), nil
}
