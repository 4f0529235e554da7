package engine

// The methods below are called with the mutex held.

// follow arranges for a set's Done, which may be nil, once its linked logic has run.
func (l *life) follow(set uint64, done func(finished bool)) {
	if done == nil {
		return
	}
	if l.followed == nil {
		l.followed = map[uint64]func(bool){}
	}
	l.followed[set] = done
	l.endSets()
}

// endSets calls Done for the followed sets that have no work left.
func (l *life) endSets() {
	if len(l.followed) == 0 {
		return
	}
	atWork := l.setsAtWork()
	for set, done := range l.followed {
		if !atWork[set] {
			delete(l.followed, set)
			done(l.grace.Err() == nil)
		}
	}
}

func (l *life) setsAtWork() map[uint64]bool {
	sets := map[uint64]bool{}
	note := func(c *cause) {
		if c.isSet() {
			sets[c.set] = true
		}
	}
	for i := range l.queues {
		q := &l.queues[i]
		for run := q.current; run != nil; run = run.interrupted {
			note(run.cause)
		}
		for j := range q.waiting {
			note(q.waiting[j].cause)
		}
	}
	for i := range l.later {
		note(l.later[i].cause)
	}
	return sets
}
