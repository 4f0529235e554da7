package schedule

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

// probe is a task that notes when it is woken.
type probe struct {
	Booking
	scheduler *Scheduler
	block     time.Duration

	mu    sync.Mutex
	woken []Instant
}

func newProbe(s *Scheduler) *probe {
	p := &probe{scheduler: s}
	p.Task = p
	return p
}

func (p *probe) Wake() {
	p.mu.Lock()
	p.woken = append(p.woken, p.scheduler.Now())
	p.mu.Unlock()
	time.Sleep(p.block)
}

func (p *probe) times() []Instant {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.woken)
}

func withScheduler(t *testing.T, test func(*testing.T, *Scheduler)) {
	synctest.Test(t, func(t *testing.T) {
		s := New(0)
		defer s.Close()
		test(t, s)
	})
}

func TestATaskIsWokenOnceAtItsLatestBooking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		instants := rapid.SampledFrom([]Instant{Instant(time.Second), Instant(2 * time.Second), Instant(time.Minute), Never})
		tasks, bookings := rapid.SliceOfN(rapid.IntRange(0, 5), 30, 30).Draw(t, "tasks"), rapid.SliceOfN(instants, 30, 30).Draw(t, "at")
		rapid.SyncTest(t, func(t *rapid.T) {
			s := New(0)
			defer s.Close()
			probes, want := make([]*probe, 6), make([][]Instant, 6)
			for i := range probes {
				probes[i] = newProbe(s)
			}
			for i, at := range bookings {
				s.Book(&probes[tasks[i]].Booking, at)
				want[tasks[i]] = nil
				if at != Never {
					want[tasks[i]] = []Instant{at}
				}
			}
			time.Sleep(time.Hour)
			for i, p := range probes {
				assert.Equal(t, want[i], p.times())
			}
		})
	})
}

func TestTasksThatAreDueTogetherStartInWavesAndDoNotWaitForEachOther(t *testing.T) {
	withScheduler(t, func(t *testing.T, s *Scheduler) {
		probes := make([]*probe, 2*s.wave+1)
		for i := range probes {
			probes[i] = newProbe(s)
			probes[i].block = time.Minute
			s.Book(&probes[i].Booking, Instant(time.Second))
		}
		time.Sleep(2 * time.Second)
		for i, p := range probes {
			assert.Equal(t, []Instant{Instant(time.Second + time.Duration(i/s.wave)*wavePause)}, p.times())
		}
	})
}

func TestCloseWaitsForRunningTasksAndWakesNoMore(t *testing.T) {
	withScheduler(t, func(t *testing.T, s *Scheduler) {
		running, later := newProbe(s), newProbe(s)
		running.block = time.Minute
		s.Book(&running.Booking, 0)
		s.Book(&later.Booking, Instant(time.Second))
		time.Sleep(time.Millisecond)
		s.Close()
		assert.Equal(t, Instant(time.Minute), s.Now())
		s.Book(&running.Booking, s.Now())
		time.Sleep(time.Hour)
		assert.Len(t, running.times(), 1)
		assert.Empty(t, later.times())
	})
}

func TestFirstRunsStartInBatches(t *testing.T) {
	withScheduler(t, func(t *testing.T, s *Scheduler) {
		for i := range 2*startBatch + 1 {
			assert.Equal(t, Instant(time.Duration(i/startBatch)*startPause), s.StartTime())
		}
		time.Sleep(time.Second)
		assert.Equal(t, s.Now(), s.StartTime(), "after a quiet time, an element starts at once")
	})
}

func TestASecondRunIsAboutAPeriodLaterAtThePhaseOfItsName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, period := rapid.String().Draw(t, "name"), time.Duration(rapid.IntRange(1, 86_400_000).Draw(t, "ms"))*time.Millisecond
		now := Instant(rapid.Int64Range(0, int64(1000*time.Hour)).Draw(t, "now"))
		second := SecondRun(name, period, now)
		assert.GreaterOrEqual(t, second, now.Add(period/2))
		assert.Less(t, second, now.Add(period*3/2))
		assert.Equal(t, SecondRun(name, period, 0)%Instant(period), second%Instant(period), "the phase does not depend on the start")
	})
}
