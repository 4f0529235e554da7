package schedule

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// maxIdle is how many goroutines stay for the next tasks. A new one must first grow its stack.
const maxIdle = 128

// goroutinePool gives each task a goroutine at once: an idle one, or else a new one.
type goroutinePool struct {
	tasks   chan Task // idle goroutines receive from it
	idle    atomic.Int32
	running sync.WaitGroup
}

func (p *goroutinePool) start(task Task) {
	select {
	case p.tasks <- task:
	default:
		p.running.Go(func() { p.work(task) })
	}
}

func (p *goroutinePool) work(task Task) {
	for task != nil {
		growStack(false) // each time, since the collector shrinks the stack of an idle goroutine
		task.Wake()
		task = nil
		if p.idle.Add(1) <= maxIdle {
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
