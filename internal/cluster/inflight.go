package cluster

import "sync"

// inflight counts the API requests that are changing each element, so that an element does not move to another node in
// the middle of one.
type inflight struct {
	mu       sync.Mutex
	elements map[string]*requestCount // those that accept requests
	all      requestCount             // every request, including those that name no element
}

type requestCount struct {
	active  int
	waiting []chan struct{} // closed when active next reaches 0
}

func (c *requestCount) done() {
	c.active--
	if c.active == 0 {
		for _, waiter := range c.waiting {
			close(waiter)
		}
		c.waiting = nil
	}
}

// idle returns a channel that is closed when no request is active. c may be nil.
func (c *requestCount) idle() <-chan struct{} {
	waiter := make(chan struct{})
	if c == nil || c.active == 0 {
		close(waiter)
	} else {
		c.waiting = append(c.waiting, waiter)
	}
	return waiter
}

// open lets an element accept requests.
func (f *inflight) open(element string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.elements == nil {
		f.elements = map[string]*requestCount{}
	}
	if f.elements[element] == nil {
		f.elements[element] = &requestCount{}
	}
}

// close refuses an element's new requests, and returns a channel that is closed when its active ones have ended.
func (f *inflight) close(element string) <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer delete(f.elements, element)
	return f.elements[element].idle()
}

// idle returns a channel that is closed when no request at all is active.
func (f *inflight) idle() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.all.idle()
}

// Enter begins a request for an element, and reports whether the element runs here and is not about to move. For "", it
// reports only whether the node has its lease. The element then stays until release is called, the time limit of a move
// passes, or the lease lapses.
func (n *Node) Enter(element string) (release func(), ok bool) {
	f := &n.inflight
	f.mu.Lock()
	defer f.mu.Unlock()
	count := &requestCount{}
	if element != "" {
		count = f.elements[element]
	}
	if count == nil || n.Permit() != nil || element != "" && n.Fleet.Get(element) == nil {
		return nil, false
	}
	count.active++
	f.all.active++
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		count.done()
		f.all.done()
	}, true
}
