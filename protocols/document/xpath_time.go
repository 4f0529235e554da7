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
	left  time.Duration
	steps int
	since time.Time
}

// resume starts an evaluation. The time since the last one does not count.
func (a *allowance) resume() { a.since = time.Now() }

// step panics when the time is up, which is the only way out of the xpath package.
func (a *allowance) step() {
	if a.steps++; a.steps%stepsPerLook == 0 {
		a.check()
	}
}

func (a *allowance) check() {
	now := time.Now()
	if a.left, a.since = a.left-now.Sub(a.since), now; a.left < 0 {
		panic("it takes too long on this document; avoid looking at all siblings, or the whole document, from each node")
	}
}

func (n *navigator) MoveToPrevious() bool {
	n.allowance.step()
	return n.NodeNavigator.MoveToPrevious()
}

func (n *navigator) MoveToNext() bool {
	n.allowance.step()
	return n.NodeNavigator.MoveToNext()
}

func (n *navigator) MoveToNextAttribute() bool {
	n.allowance.step()
	return n.NodeNavigator.MoveToNextAttribute()
}

// Value looks at the clock unless the node is simple, since it may gather the whole document's text.
func (n *navigator) Value() string {
	text := n.NodeNavigator.Value()
	if first := n.Current().FirstChild; len(text) > stepsPerLook || first != nil && (first.NextSibling != nil || first.FirstChild != nil) {
		n.allowance.check()
	}
	return text
}
