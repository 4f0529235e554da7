package schedule

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// maxIdleWorkers is how many goroutines stay for the next tasks. A new one must first grow its stack.
const maxIdleWorkers = 128

// workerPool gives each task a goroutine at once: an idle one, or else a new one.
type workerPool struct {
	tasks   chan Task // idle workers receive from it
	idle    atomic.Int32
	running sync.WaitGroup
}

func (p *workerPool) start(task Task) {
	select {
	case p.tasks <- task:
	default:
		p.running.Go(func() { p.work(task) })
	}
}

func (p *workerPool) work(task Task) {
	growStack(false)
	for task != nil {
		task.Wake()
		task = nil
		if p.idle.Add(1) <= maxIdleWorkers {
			task = <-p.tasks
		}
		p.idle.Add(-1)
	}
}

// growStack gives a new goroutine the stack that a poll needs. The runtime would otherwise double it several times
// on the way down, and copy more frames each time. Entering the function is enough, so nobody passes true.
//
//go:noinline
func growStack(touch bool) {
	if touch {
		var room [6 << 10]byte
		runtime.KeepAlive(&room)
	}
}
