package protocols

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// Event is a pair of a trigger's On and Time that can occur.
type Event struct {
	on, time string
	attach   func(t *Trigger, ids *markup.Node)
	finish   func() // gives the triggers with id="each" to the items that have none of their own
}

// Event returns the event whose On is the list's kind and whose Time is time. A trigger at that event is appended
// to the slice that list returns for each item that the trigger names.
func (x *List[T]) Event(time string, list func(*T) *[]*Trigger) Event {
	var each []*Trigger
	attach := func(t *Trigger, ids *markup.Node) {
		if strings.EqualFold(ids.Value(), "each") {
			each = append(each, t)
			return
		}
		for _, item := range x.FindAll(ids) {
			*list(item) = appendOnce(*list(item), t)
		}
	}
	finish := func() {
		for _, item := range x.items {
			if len(*list(item)) == 0 {
				*list(item) = each
			}
		}
	}
	return Event{x.kind, time, attach, finish}
}

// appendOnce keeps an id that is listed twice from adding an item twice.
func appendOnce[T any](list []*T, item *T) []*T {
	if len(list) > 0 && list[len(list)-1] == item {
		return list
	}
	return append(list, item)
}

// triggerLoader reads the triggers, and attaches each to what fires it.
type triggerLoader struct{ *loader }

func (l triggerLoader) loadTriggers() {
	p := l.protocol
	events := []Event{
		l.params.Event("change", func(p *Param) *[]*Trigger { return &p.OnChange }),
		l.params.Event("change after response", func(p *Param) *[]*Trigger { return &p.AfterResponse }),
		l.groups.Event("before", func(g *Group) *[]*Trigger { return &g.Before }),
		l.groups.Event("after", func(g *Group) *[]*Trigger { return &g.After }),
		l.timers.Event("before", func(t *Timer) *[]*Trigger { return &t.Before }),
		{"protocol", "after startup", func(t *Trigger, _ *markup.Node) { p.AfterStartup = append(p.AfterStartup, t) }, func() {}},
	}
	events = append(events, l.events...)
	l.triggers.each(func(t *Trigger, n *markup.Node) {
		t.Guard, t.Condition = l.guard(n), l.condition(n)
		l.effects(t, n)
		l.attach(t, n, events)
	})
	for _, e := range events {
		e.finish()
	}
}

func (l triggerLoader) attach(t *Trigger, n *markup.Node, events []Event) {
	on, time := n.Child("On"), n.Child("Time")
	if on.Value() == "" {
		if !on.Given() && time.Value() != "" {
			l.NoEffect(time, "without <On>", "add <On>, or remove <Time> from a trigger that only others fire")
		}
		return
	}
	ids := l.targetIDs(on)
	if i := slices.IndexFunc(events, func(e Event) bool { return e.on == on.Text && e.time == time.Value() }); i >= 0 {
		events[i].attach(t, ids)
		return
	}
	var times []string
	for _, e := range events {
		if e.on == on.Text {
			times = append(times, e.time)
		}
	}
	switch remedy := "write the Time " + strings.Join(times, " or "); {
	case !time.Given():
		l.Fail(on, schema.CodeMissing, "a trigger with <On> has no <Time>", remedy)
	case !time.Rejected:
		l.Fail(time, CodeOnTime, fmt.Sprintf("a trigger on a %s cannot have the Time %q", on.Text, time.Text), remedy)
	}
}

func (l triggerLoader) effects(t *Trigger, n *markup.Node) {
	kind := n.Child("Type")
	if kind != nil && kind.Rejected {
		return
	}
	for _, id := range n.All("Content", "Id") {
		var effect Effect
		if kind.Value() == "trigger" {
			effect.Trigger = l.triggers.Find(id)
		} else {
			effect.Action = l.actions.Find(id)
		}
		switch otherwise := id.Attr("else"); {
		case effect == Effect{}:
		case !otherwise.IsTrue():
			t.Then = append(t.Then, effect)
		default:
			t.Else = append(t.Else, effect)
			if !n.Child("Condition").Given() {
				l.NoEffect(otherwise, "without a <Condition>, so the item never runs", "add the condition, or remove else")
			}
		}
	}
}
