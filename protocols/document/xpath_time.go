package document

import "time"

// An evaluation cannot be cancelled, it holds the device's port, and some expressions take quadratic time. So all paths
// on one document share a time budget, which is ample for linear ones at any size.
const (
	baseTime     = 5 * time.Second
	timePerEntry = 5 * time.Microsecond

	stepsPerCheck = 4096 // steps between two readings of the clock
)

// timeBudget is the time that a document has left for paths. It is checked as a navigator takes its steps.
type timeBudget struct {
	limit, spent time.Duration
	steps        int
	since        time.Time
}

// resume starts an evaluation on a document of so many entries. The time since the last one does not count.
func (a *timeBudget) resume(entries int) {
	a.limit, a.since = baseTime+timePerEntry*time.Duration(entries), time.Now()
}

// step panics when the time is up, which is the only way out of the xpath package.
func (a *timeBudget) step() {
	a.steps++
	if a.steps%stepsPerCheck == 0 {
		a.check()
	}
}

func (a *timeBudget) check() {
	now := time.Now()
	a.spent, a.since = a.spent+now.Sub(a.since), now
	if a.spent > a.limit {
		panic("it takes too long on this document; avoid looking at all siblings, or the whole document, from each node")
	}
}
