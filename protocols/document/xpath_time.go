package document

import "time"

// An evaluation cannot be cancelled, it holds the device's port, and some expressions take quadratic time.
// So all paths on one document share a time, which is ample for linear ones at any size.
const (
	baseTime     = 5 * time.Second
	timePerEntry = 5 * time.Microsecond

	stepsPerLook = 4096 // between two looks at the clock
)

// allowance is the time that a document has left for paths. A navigator's steps measure it.
type allowance struct {
	limit, spent time.Duration
	steps        int
	since        time.Time
}

// resume starts an evaluation on a document of so many entries. The time since the last one does not count.
func (a *allowance) resume(entries int) {
	a.limit, a.since = baseTime+timePerEntry*time.Duration(entries), time.Now()
}

// step panics when the time is up, which is the only way out of the xpath package.
func (a *allowance) step() {
	if a.steps++; a.steps%stepsPerLook == 0 {
		a.check()
	}
}

func (a *allowance) check() {
	now := time.Now()
	if a.spent, a.since = a.spent+now.Sub(a.since), now; a.spent > a.limit {
		panic("it takes too long on this document; avoid looking at all siblings, or the whole document, from each node")
	}
}
