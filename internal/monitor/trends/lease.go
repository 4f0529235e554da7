package trends

import "time"

// LimitTo makes a cluster node's recordings end at the deadline of its lease. A node that was frozen notices late that
// it has lost its elements, and does not know their values since the deadline.
func (r *Recorder) LimitTo(deadline func() time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deadline = deadline
}

// knownUntil returns the present, or the end of the lease if that has passed. It needs mu.
func (r *Recorder) knownUntil() (t time.Time, lapsed bool) {
	now := time.Now()
	if r.deadline == nil {
		return now, false
	}
	if deadline := r.deadline(); deadline.UnixMilli() < now.UnixMilli() {
		return deadline, true
	}
	return now, false
}

// endIfLapsed ends every recording once the lease has expired. It does not wait for the elements to stop, so no value
// is read or renewed beyond the lease. It needs mu.
func (r *Recorder) endIfLapsed() {
	if _, lapsed := r.knownUntil(); lapsed {
		for _, e := range r.elements {
			r.endAll(e)
		}
	}
}
