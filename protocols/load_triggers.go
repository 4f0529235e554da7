package protocols

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// moment is a legal pair of a trigger's On and Time.
type moment struct {
	on, time string
	attach   func(t *Trigger, ids *markup.Node)
	finish   func() // gives the triggers with id="each" to the items that have none of their own
}

// momentOf returns a moment at which the items of an index fire the triggers in one of their lists.
func momentOf[T any](x *index[T], time string, list func(*T) *[]*Trigger) moment {
	var each []*Trigger
	attach := func(t *Trigger, ids *markup.Node) {
		if strings.EqualFold(ids.Value(), "each") {
			each = append(each, t)
			return
		}
		for _, item := range x.list(ids) {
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
	return moment{x.kind, time, attach, finish}
}

// appendOnce keeps an id that is listed twice from adding an item twice.
func appendOnce[T any](list []*T, item *T) []*T {
	if len(list) > 0 && list[len(list)-1] == item {
		return list
	}
	return append(list, item)
}

func (l *loader) loadTriggers() {
	p := l.protocol
	moments := []moment{
		momentOf(&l.params, "change", func(p *Param) *[]*Trigger { return &p.OnChange }),
		momentOf(&l.params, "change after response", func(p *Param) *[]*Trigger { return &p.AfterResponse }),
		momentOf(&l.groups, "before", func(g *Group) *[]*Trigger { return &g.Before }),
		momentOf(&l.groups, "after", func(g *Group) *[]*Trigger { return &g.After }),
		momentOf(&l.timers, "before", func(t *Timer) *[]*Trigger { return &t.Before }),
		momentOf(&l.sessions, "timeout", func(s *Session) *[]*Trigger { return &s.OnTimeout }),
		{"protocol", "after startup", func(t *Trigger, _ *markup.Node) { p.AfterStartup = append(p.AfterStartup, t) }, func() {}},
	}
	l.triggers.each(func(t *Trigger, n *markup.Node) {
		t.Guard, t.Condition = l.guard(n), l.condition(n)
		l.effects(t, n)
		l.attach(t, n, moments)
	})
	for _, m := range moments {
		m.finish()
	}
}

func (l *loader) attach(t *Trigger, n *markup.Node, moments []moment) {
	on, time := n.Child("On"), n.Child("Time")
	if on.Value() == "" {
		if !on.Given() && time.Value() != "" {
			l.noEffect(time, "without <On>", "add <On>, or remove <Time> from a trigger that only others fire")
		}
		return
	}
	ids := l.targetIDs(on)
	if i := slices.IndexFunc(moments, func(m moment) bool { return m.on == on.Text && m.time == time.Value() }); i >= 0 {
		moments[i].attach(t, ids)
		return
	}
	var times []string
	for _, m := range moments {
		if m.on == on.Text {
			times = append(times, m.time)
		}
	}
	switch remedy := "write the Time " + strings.Join(times, " or "); {
	case !time.Given():
		l.Fail(on, schema.CodeMissing, "a trigger with <On> has no <Time>", remedy)
	case !time.Rejected:
		l.Fail(time, codeOnTime, fmt.Sprintf("a trigger on a %s cannot have the Time %q", on.Text, time.Text), remedy)
	}
}

func (l *loader) effects(t *Trigger, n *markup.Node) {
	kind := n.Child("Type")
	if kind != nil && kind.Rejected {
		return
	}
	for _, id := range n.All("Content", "Id") {
		var effect Effect
		if kind.Value() == "trigger" {
			effect.Trigger = l.triggers.one(id)
		} else {
			effect.Action = l.actions.one(id)
		}
		switch otherwise := id.Attr("else"); {
		case effect == Effect{}:
		case !isTrue(otherwise):
			t.Then = append(t.Then, effect)
		default:
			if t.Else = append(t.Else, effect); !n.Child("Condition").Given() {
				l.noEffect(otherwise, "without a <Condition>, so the item never runs", "add the condition, or remove else")
			}
		}
	}
}
