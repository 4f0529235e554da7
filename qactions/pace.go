package qactions

import "time"

// pace is what to expect of a run, going by the element's last run of that QAction. Each pace queues apart.
type pace uint8

const (
	untried pace = iota // the element has run no script yet
	quick
	slow
	verySlow // apart from slow, so that one hiccup does not put an element behind scripts that never end
	paces
)

func paceOf(took time.Duration) pace {
	switch {
	case took < 100*time.Millisecond:
		return quick
	case took < time.Second:
		return slow
	}
	return verySlow
}
