package schedule

import (
	"hash/crc32"
	"math/bits"
	"time"
)

// A period has a phase about every phaseStep, but at least minPhases and at most maxPhases.
const (
	phaseStep = 250 * time.Millisecond
	minPhases = 4
	maxPhases = 300
)

// Instant is a time on a scheduler's clock, which counts from about the scheduler's start and never steps.
type Instant time.Duration

// Never is later than every other Instant.
const Never = Instant(1<<63 - 1)

// Add returns the instant d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d) }

// Now returns the present.
func (s *Scheduler) Now() Instant { return Instant(time.Since(s.epoch)) }

// InstantOf converts a time.
func (s *Scheduler) InstantOf(t time.Time) Instant { return Instant(t.Sub(s.epoch)) }

// TimeOf converts an instant.
func (s *Scheduler) TimeOf(i Instant) time.Time { return s.epoch.Add(time.Duration(i)) }

// SecondRun returns when a timer that first ran at now runs again: at the phase of its period that the name selects,
// and at least half a period later. So elements do not all poll at once, and yet share a few wake-ups.
func SecondRun(name string, period time.Duration, now Instant) Instant {
	length, phases := Instant(period), Instant(min(max(period/phaseStep, minPhases), maxPhases))
	phase := length / phases * (Instant(crc32.ChecksumIEEE([]byte(name))) % phases)
	earliest := now + length/2
	return earliest + ((phase-earliest)%length+length)%length
}

// epochFor returns a recent time from which a scheduler's phases count. Nodes that start together would poll together,
// so each gets an offset by the time of day, in the middle of the widest gap that the nodes before it leave.
func epochFor(nodeIndex uint32) time.Time {
	now := time.Now()
	if nodeIndex == 0 {
		return now
	}
	offset := phaseStep * time.Duration(bits.Reverse32(nodeIndex-1)) >> 32
	return now.Add(-(time.Duration(now.UnixNano()) - offset) % phaseStep)
}
