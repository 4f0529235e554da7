package engine

// A mutex does not know who holds it, so nothing could free it after a panic. The element's is therefore only ever
// taken with a deferred Unlock, and given up with a deferred Lock. A test holds the package to that.

// locked runs work with the mutex held.
func (e *Element) locked(work func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	work()
}

// unlocked gives the mutex up while work runs.
func (e *Element) unlocked(work func()) {
	e.mu.Unlock()
	defer e.mu.Lock()
	work()
}

// read is locked for a reader from outside, who also gets its panic.
func (e *Element) read(work func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.crashOnPanic()
	work()
}
