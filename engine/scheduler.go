package engine

import (
	"container/heap"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A fleet's first runs are let through in batches, so that it does not open all its connections at once.
const (
	startBatch = 100
	startPause = 25 * time.Millisecond
)

// Elements that are due together go in waves, of so many for each core. The replies to one wave are then read while
// its elements are still in the processor's cache, and a user's set gets in between two.
const (
	waveSize  = 50
	wavePause = time.Millisecond
)

// maxResting is how many goroutines stay for the next elements that are due. A new one must first grow its stack.
const maxResting = 128

// instant is a time on the scheduler's clock, which counts from about the engine's making and never steps.
type instant time.Duration

const never = instant(1<<63 - 1)

func (i instant) add(d time.Duration) instant { return i + instant(d) }

// scheduler wakes elements when their timers are due. Waking the process costs more than a small poll, so timers
// share a few phases of their period, and all the elements due at one instant share one wake-up.
type scheduler struct {
	epoch time.Time
	wave  int

	runners sync.WaitGroup
	due     chan *life // resting runners receive from it
	resting atomic.Int32

	mu      sync.Mutex
	byTime  map[instant]*moment
	moments momentHeap
	alarm   *time.Timer
	closed  bool

	batchAt   instant // when the newest batch of first runs goes
	batchSize int
}

// moment lists the elements that are due at one instant, in the order of their booking. That order comes back each
// period, so an element's polls are evenly spaced, and a fleet's go through memory the way that it was filled.
type moment struct {
	at          instant
	first, last *life
	index       int // in the heap
}

// booking is an element's place in a moment. The scheduler's mutex guards it.
type booking struct {
	moment         *moment
	previous, next *life
}

func newScheduler(epoch time.Time) *scheduler {
	return &scheduler{
		epoch: epoch, wave: waveSize * runtime.GOMAXPROCS(0), due: make(chan *life), byTime: map[instant]*moment{},
	}
}

func (s *scheduler) now() instant { return instant(time.Since(s.epoch)) }

func (s *scheduler) instantOf(t time.Time) instant { return instant(t.Sub(s.epoch)) }

// startTime returns when an element that starts now may first run its timers.
func (s *scheduler) startTime() instant {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := s.now(); now >= s.batchAt.add(startPause) {
		s.batchAt, s.batchSize = now, 0
	} else if s.batchSize == startBatch {
		s.batchAt, s.batchSize = s.batchAt.add(startPause), 0
	}
	s.batchSize++
	return s.batchAt
}

// book makes at the one instant at which l is woken next.
func (s *scheduler) book(l *life, at instant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := l.booking.moment; m != nil && m.at == at {
		return
	}
	s.cancel(l)
	if at == never || s.closed {
		return
	}
	m := s.byTime[at]
	if m == nil {
		m = &moment{at: at}
		s.byTime[at] = m
		if heap.Push(&s.moments, m); m.index == 0 {
			s.arm()
		}
	}
	l.booking = booking{moment: m, previous: m.last}
	if m.last == nil {
		m.first = l
	} else {
		m.last.booking.next = l
	}
	m.last = l
}

func (s *scheduler) cancel(l *life) {
	m, previous, next := l.booking.moment, l.booking.previous, l.booking.next
	if m == nil {
		return
	}
	if previous == nil {
		m.first = next
	} else {
		previous.booking.next = next
	}
	if next == nil {
		m.last = previous
	} else {
		next.booking.previous = previous
	}
	if l.booking = (booking{}); m.first == nil {
		heap.Remove(&s.moments, m.index)
		delete(s.byTime, m.at)
	}
}

func (s *scheduler) arm() {
	wait := time.Duration(s.moments[0].at - s.now())
	if s.alarm == nil {
		s.alarm = time.AfterFunc(wait, s.ring)
	} else {
		s.alarm.Reset(wait)
	}
}

// ring wakes each element that is due on a goroutine of its own, so that none can hold up another.
func (s *scheduler) ring() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for now, room := s.now(), s.wave; !s.closed && len(s.moments) > 0; room-- {
		m := s.moments[0]
		switch {
		case m.at > now:
			s.arm()
			return
		case room == 0:
			s.alarm.Reset(wavePause)
			return
		}
		l := m.first
		s.cancel(l)
		select {
		case s.due <- l:
		default:
			s.runners.Go(func() { s.run(l) })
		}
	}
}

// run does what is due for l, and then for the elements that ring hands it, for as long as it may rest between them.
func (s *scheduler) run(l *life) {
	growStack(false)
	for l != nil {
		l.tick()
		if l = nil; s.resting.Add(1) <= maxResting {
			l = <-s.due
		}
		s.resting.Add(-1)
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

func (s *scheduler) close() {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.due)
	}
	if s.alarm != nil {
		s.alarm.Stop()
	}
	s.mu.Unlock()
	s.runners.Wait()
}

type momentHeap []*moment

func (h momentHeap) Len() int           { return len(h) }
func (h momentHeap) Less(i, j int) bool { return h[i].at < h[j].at }
func (h momentHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *momentHeap) Push(x any) {
	m := x.(*moment)
	m.index = len(*h)
	*h = append(*h, m)
}

func (h *momentHeap) Pop() any {
	last := len(*h) - 1
	m := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return m
}
