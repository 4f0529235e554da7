package cluster

import "sync"

// doors counts the requests that are changing each element, so that it does not leave under them.
type doors struct {
	mu     sync.Mutex
	opened map[string]*door
	all    door // every such request, also those that name no element
}

type door struct {
	inside  int
	waiting []chan struct{} // closed when inside is next 0
}

func (d *door) leave() {
	if d.inside--; d.inside == 0 {
		for _, c := range d.waiting {
			close(c)
		}
		d.waiting = nil
	}
}

// left returns a channel that is closed when nobody is inside. d may be nil.
func (d *door) left() <-chan struct{} {
	c := make(chan struct{})
	if d == nil || d.inside == 0 {
		close(c)
	} else {
		d.waiting = append(d.waiting, c)
	}
	return c
}

func (ds *doors) open(element string) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.opened == nil {
		ds.opened = map[string]*door{}
	}
	if ds.opened[element] == nil {
		ds.opened[element] = &door{}
	}
}

// close lets nobody else in, and tells when those inside have left.
func (ds *doors) close(element string) <-chan struct{} {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	defer delete(ds.opened, element)
	return ds.opened[element].left()
}

func (ds *doors) empty() <-chan struct{} {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return ds.all.left()
}

// Enter reports whether an element runs here and is not about to leave; for "", whether the node has its lease.
// The element then stays until leave is called, or its patience or the lease runs out.
func (n *Node) Enter(element string) (leave func(), ok bool) {
	ds := &n.doors
	ds.mu.Lock()
	defer ds.mu.Unlock()
	d := &door{}
	if element != "" {
		d = ds.opened[element]
	}
	if d == nil || n.Permit() != nil || element != "" && n.Fleet.Get(element) == nil {
		return nil, false
	}
	d.inside++
	ds.all.inside++
	return func() {
		ds.mu.Lock()
		defer ds.mu.Unlock()
		d.leave()
		ds.all.leave()
	}, true
}
