package engine

import (
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/protocols"
)

// maxOpenWrites is how many of an element's sets may be without an outcome before one that needs a queue is refused.
const maxOpenWrites = 2 * MaxQueued

// queueLimit returns how long a queue may be for c to add to it. A set is taken only while its queues are below
// MaxQueued, and then has as much room again, so that it is not left half done.
func (c *cause) queueLimit() int {
	if c.isSet() {
		return 2 * MaxQueued
	}
	return MaxQueued
}

// checkRoom refuses a set on w whose logic may add to a queue that is full. The mutex is held.
func (l *life) checkRoom(w *protocols.Param) error {
	isFull := func(q *queue) bool { return len(q.waiting) >= MaxQueued }
	anyFull, crowded := len(l.later) >= MaxQueued, l.writes.count() >= maxOpenWrites
	for i := range l.queues {
		anyFull = anyFull || isFull(&l.queues[i])
	}
	if !anyFull && !crowded {
		return nil
	}
	reach := logicReach{program: l.e.program, seen: map[*protocols.Item]bool{}}
	reach.param(w)
	switch {
	case anyFull && reach.anything, slices.ContainsFunc(reach.groups, func(g *protocols.Group) bool { return isFull(l.queueOf(g)) }):
		return ErrQueueFull
	case crowded && (reach.anything || len(reach.groups) > 0):
		return fmt.Errorf("%w, or %d writes await their outcome", ErrQueueFull, maxOpenWrites)
	}
	return nil
}

// logicReach collects the groups that a change may queue, whatever the conditions on the way.
type logicReach struct {
	program  *program
	seen     map[*protocols.Item]bool
	groups   []*protocols.Group
	anything bool // it leads to a script, an Extract or a table, so there is no telling
}

func (r *logicReach) isNew(item *protocols.Item) bool {
	seen := r.seen[item]
	r.seen[item] = true
	return !seen
}

func (r *logicReach) param(p *protocols.Param) {
	if !r.isNew(&p.Item) {
		return
	}
	plan := r.program.param(p)
	r.anything = r.anything || len(p.QActions) > 0 || plan.extracts != nil || p.IsColumn() && plan.linked
	r.triggers(p.OnChange)
	if p.Setter && p.Twin != nil {
		r.param(p.Twin)
	}
}

func (r *logicReach) triggers(triggers []*protocols.Trigger) {
	for _, trigger := range triggers {
		if r.isNew(&trigger.Item) {
			for _, effect := range slices.Concat(trigger.Then, trigger.Else) {
				r.effect(effect)
			}
		}
	}
}

func (r *logicReach) effect(effect protocols.Effect) {
	if effect.Trigger != nil {
		r.triggers([]*protocols.Trigger{effect.Trigger})
	}
	if effect.Action == nil {
		return
	}
	for _, p := range effect.Action.Params {
		r.param(p)
	}
	for _, g := range effect.Action.Groups {
		if r.isNew(&g.Item) {
			r.groups = append(r.groups, g)
			r.triggers(slices.Concat(g.Before, g.After))
			for _, item := range g.Items {
				r.effect(item.Effect)
			}
		}
	}
}
