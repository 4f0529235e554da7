package sandbox

// maxPooled bounds the readers that are kept for reuse. Those of a run that parses more documents become garbage.
const maxPooled = 4

// readerPool holds document readers for reuse. They are released when the outermost run ends, after which nothing
// refers to their nodes.
type readerPool[T any, P interface {
	*T
	Reset()
}] struct {
	kept [maxPooled]T
	used int
}

func (p *readerPool[T, P]) get() P {
	if p.used == maxPooled {
		return new(T)
	}
	p.used++
	return &p.kept[p.used-1]
}

func (p *readerPool[T, P]) release() {
	for i := range p.used {
		P(&p.kept[i]).Reset()
	}
	p.used = 0
}
