package qactions

import "time"

// speedClass is how long a run is expected to take, going by the element's last run of that QAction. Each class has its
// own lane in the queue.
type speedClass uint8

const (
	untried speedClass = iota // the element has run no script yet
	quick
	slow
	verySlow // separate from slow, so that one slow run does not put an element behind scripts that never end
	speedClasses
)

func speedClassOf(took time.Duration) speedClass {
	switch {
	case took < 100*time.Millisecond:
		return quick
	case took < time.Second:
		return slow
	}
	return verySlow
}
