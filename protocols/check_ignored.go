package protocols

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// checkIgnored warns of markup that the schema accepts in silence, where DataMiner would act on it.
func (l checker) checkIgnored(root *markup.Node) {
	l.timers.each(func(_ *Timer, n *markup.Node) {
		period := n.Child("Time")
		if open := period.Attr("dataDisplay"); open.Given() && !strings.EqualFold(strings.TrimSpace(open.Text), period.Text) {
			l.NoEffect(open, "in Pollux, where an open page does not change the period", "remove it, and make <Time> short enough to watch")
		}
	})
	if base := root.Child("PortSettings", "SlowPollBase", "DefaultValue"); base.Given() && l.protocol.Connections[0].SlowPoll > 0 {
		l.NoEffect(base.Parent, "in Pollux, where slow polling starts with the element's timeout", "remove it, and set that time in <TimeoutTimeElement>")
	}
	l.params.each(func(p *Param, n *markup.Node) {
		kind := n.Child("Display", "Trending", "Type")
		if text := strings.TrimSpace(kind.Value()); p.Trending && text != "" && !strings.EqualFold(text, "average") {
			l.NoEffect(kind, "in Pollux, where each step of a trend has its mean, minimum and maximum", "remove it")
		}
		if p.Type == Write {
			l.ignoredInputRules(n.Child("Measurement"))
		}
	})
}

// ignoredInputRules warns of the rules by which DataMiner changes or refuses what a user enters.
func (l checker) ignoredInputRules(n *markup.Node) {
	const why, remedy = "on a set in Pollux", "remove it, and check the value in a QAction"
	control := n.Child("Type")
	for _, rule := range [...]*markup.Node{control.Attr("case"), n.Child("Discreets").Attr("dependencyId")} {
		if rule.Given() {
			l.NoEffect(rule, why, remedy)
		}
	}
	if custom, _ := option(control, "custom"); strings.HasPrefix(strings.ToLower(custom), "disablewrite") {
		l.Warn(control.Attr("options"), schema.CodeNoEffect, "the option disableWrite has no effect "+why, remedy)
	}
	if digits, ok := option(control, "number"); ok && !strings.EqualFold(digits, "false") {
		l.Warn(control.Attr("options"), schema.CodeNoEffect, "the option number has no effect "+why, remedy)
	}
	// Without dependencyId, dependencyValues lists the fields that a context menu asks for.
	discreets := n.All("Discreets", "Discreet")
	first := slices.IndexFunc(discreets, func(d *markup.Node) bool { return d.Attr("dependencyValues").Given() })
	if first >= 0 && !n.Child("Discreets").Attr("dependencyId").Given() {
		l.NoEffect(discreets[first].Attr("dependencyValues"), "in Pollux, which asks for no further values", "use the table's onAdd, or a write parameter for each value")
	}
}
