package sandbox

// maxLent bounds the readers that are kept for reuse. A run that parses more leaves the rest to the collector.
const maxLent = 4

// lender lends document readers until the end of the outermost run, after which nothing refers to their nodes.
type lender[T any, P interface {
	*T
	Reset()
}] struct {
	kept [maxLent]T
	lent int
}

func (l *lender[T, P]) borrow() P {
	if l.lent == maxLent {
		return new(T)
	}
	l.lent++
	return &l.kept[l.lent-1]
}

func (l *lender[T, P]) release() {
	for i := range l.lent {
		P(&l.kept[i]).Reset()
	}
	l.lent = 0
}
