// Package schedule wakes elements when they are due. Waking the process costs more than a small poll, so timers share
// a few phases of their period, and all the elements that are due at one instant share one wake-up.
package schedule

import (
	"container/heap"
	"runtime"
	"sync"
	"time"
)

// A fleet's first runs start in batches, so that it does not open all its connections at once.
const (
	startBatch = 100
	startPause = 25 * time.Millisecond
)

// Tasks that are due together start in waves, of so many for each core. The pause is about what a wave of small polls
// takes. Its requests are then written together and its replies read together, which suits the processor's caches, and
// a user's set gets in between two waves.
const (
	waveSize  = 128
	wavePause = 5 * time.Millisecond
)

// Task is something to wake. Wake runs on a goroutine of its own, so that no task can hold up another.
type Task interface{ Wake() }

// Booking is a task's entry in a Scheduler, whose mutex guards it. It lies inside its owner, which sets Task once.
type Booking struct {
	Task Task

	bucket         *bucket
	previous, next *Booking
}

// Scheduler is safe for concurrent use.
type Scheduler struct {
	epoch      time.Time
	wave       int
	goroutines goroutinePool

	mu        sync.Mutex
	byInstant map[Instant]*bucket
	buckets   bucketHeap
	alarm     *time.Timer
	closed    bool

	batchAt   Instant // when the newest batch of first runs starts
	batchSize int
}

// New returns a scheduler. nodeIndex numbers the schedulers that share a fleet, from 1; 0 is for one that runs alone.
func New(nodeIndex uint32) *Scheduler {
	s := &Scheduler{epoch: epochFor(nodeIndex), wave: waveSize * runtime.GOMAXPROCS(0), byInstant: map[Instant]*bucket{}}
	s.goroutines.tasks = make(chan Task)
	return s
}

// StartTime returns when an element that starts now may first run its timers.
func (s *Scheduler) StartTime() Instant {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := s.Now(); now >= s.batchAt.Add(startPause) {
		s.batchAt, s.batchSize = now, 0
	} else if s.batchSize == startBatch {
		s.batchAt, s.batchSize = s.batchAt.Add(startPause), 0
	}
	s.batchSize++
	return s.batchAt
}

// Book makes at the one instant at which a task is next woken. Never cancels the booking.
func (s *Scheduler) Book(b *Booking, at Instant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.bucket != nil && b.bucket.at == at {
		return
	}
	s.cancel(b)
	if at == Never || s.closed {
		return
	}
	due := s.byInstant[at]
	if due == nil {
		due = &bucket{at: at}
		s.byInstant[at] = due
		heap.Push(&s.buckets, due)
		if due.index == 0 {
			s.setAlarm()
		}
	}
	due.append(b)
}

// Close wakes no more tasks, and waits for those that are running.
func (s *Scheduler) Close() {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.goroutines.tasks)
	}
	if s.alarm != nil {
		s.alarm.Stop()
	}
	s.mu.Unlock()
	s.goroutines.running.Wait()
}

func (s *Scheduler) cancel(b *Booking) {
	due := b.bucket
	if due == nil {
		return
	}
	due.remove(b)
	if due.first == nil {
		heap.Remove(&s.buckets, due.index)
		delete(s.byInstant, due.at)
	}
}

func (s *Scheduler) setAlarm() {
	wait := time.Duration(s.buckets[0].at - s.Now())
	if s.alarm == nil {
		s.alarm = time.AfterFunc(wait, s.wakeDue)
	} else {
		s.alarm.Reset(wait)
	}
}

// wakeDue starts one wave of the tasks that are due.
func (s *Scheduler) wakeDue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for now, room := s.Now(), s.wave; !s.closed && len(s.buckets) > 0; room-- {
		switch {
		case s.buckets[0].at > now:
			s.setAlarm()
			return
		case room == 0:
			s.alarm.Reset(wavePause)
			return
		}
		b := s.buckets[0].first
		s.cancel(b)
		s.goroutines.start(b.Task)
	}
}
