package config

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/pollux-engine/pollux/protocols"
)

const limitOrderRemedy = "let the low limits fall and the high ones rise from warning to critical; `off` takes one away"

// doubtTemplates warns of rules that can never apply to the file's elements, and of limits that are out of order.
// They are no errors, since an element that the API adds may have another protocol.
func (l *loader) doubtTemplates(root *yaml.Node) {
	for name, rules := range l.config.Alarms.Templates {
		users := l.protocolsUsing(func(e *Element) bool { return e.Alarms == name })
		nodes := ruleNodes(root, "alarms", name)
		for i, rule := range rules[:min(len(rules), len(nodes))] {
			l.doubtSelector(rule.Selector, users, nodes[i])
			if disorder := disorderAt(rules, i, users); disorder != "" {
				l.warn(nodes[i], "limit-order", disorder, limitOrderRemedy)
			}
		}
	}
	for name, rules := range l.config.Trends.Templates {
		users := l.protocolsUsing(func(e *Element) bool { return e.Trends == name })
		nodes := ruleNodes(root, "trends", name)
		for i, rule := range rules[:min(len(rules), len(nodes))] {
			l.doubtSelector(rule.Selector, users, nodes[i])
		}
	}
}

// ruleNodes does not use locate for the name, which may hold a dot.
func ruleNodes(root *yaml.Node, section, template string) []*yaml.Node {
	if templates, found := locate(root, section+".templates"); found {
		for _, entry := range entries(templates) {
			if entry.key.Value == template {
				return resolveAlias(entry.value).Content
			}
		}
	}
	return nil
}

func (l *loader) protocolsUsing(uses func(*Element) bool) (users []*protocols.Protocol) {
	for _, d := range l.config.Elements {
		if uses(d.common) && !slices.Contains(users, d.Protocol) {
			users = append(users, d.Protocol)
		}
	}
	return users
}

func (l *loader) doubtSelector(s Selector, users []*protocols.Protocol, node *yaml.Node) {
	if len(users) == 0 || slices.Contains(users, nil) { // a protocol that has not loaded may be the one
		return
	}
	var names []string
	var fitting []*protocols.Protocol
	for _, protocol := range users {
		if names = append(names, protocol.Name); s.isFor(protocol) {
			fitting = append(fitting, protocol)
		}
	}
	applies := func(protocol *protocols.Protocol) bool {
		misfit, _ := s.misfit(protocol) // which is an error at the element
		return misfit != "" || slices.ContainsFunc(protocol.Params, func(p *protocols.Param) bool { return s.Selects(protocol, p) })
	}
	switch {
	case len(fitting) == 0:
		at, _ := locate(node, "protocol")
		l.warn(at, "unused-rule", fmt.Sprintf("no element that uses this template has a protocol named %q", s.Protocol),
			suggest(s.Protocol, names, "write the Name from the protocol's file"))
	case s.Parameter != "" && !slices.ContainsFunc(fitting, applies):
		what := "parameter"
		if s.Row != "" {
			what = "column"
		}
		at, _ := locate(node, "parameter")
		l.warn(at, "unused-rule", fmt.Sprintf("%q matches no %s that can be watched in the elements that use this template", s.Parameter, what),
			"correct the pattern, or remove the rule")
	}
}

// disorderAt says what is out of order in the limits of a rule, or in those that it is the last to change for some value.
func disorderAt(rules []AlarmRule, i int, users []*protocols.Protocol) string {
	rule := &rules[i]
	var own protocols.Thresholds
	if rule.layOver(&own); own == (protocols.Thresholds{}) || own.Disorder() != "" {
		return own.Disorder()
	}
	for _, protocol := range users {
		for j := 0; protocol != nil && j < len(protocol.Params); j++ {
			p := protocol.Params[j]
			merged, last := p.Thresholds(), -1
			for k := range rules {
				if r := &rules[k]; r.Selects(protocol, p) && (r.Row == "" || r.Row == rule.Row) && r.layOver(&merged) {
					last = k
				}
			}
			if disorder := merged.Disorder(); last == i && disorder != "" {
				return fmt.Sprintf("with the other limits of %s in protocol %s, %s", p.Name, protocol.Name, disorder)
			}
		}
	}
	return ""
}

// layOver puts the rule's thresholds in t, and reports whether it has any.
func (r *AlarmRule) layOver(t *protocols.Thresholds) (changed bool) {
	lows, highs := r.Low.BySeverity(), r.High.BySeverity()
	for i := range t.Low {
		if low := lows[Warning+Severity(i)]; low != nil {
			t.Low[i], changed = low.Value, true
		}
		if high := highs[Warning+Severity(i)]; high != nil {
			t.High[i], changed = high.Value, true
		}
	}
	return changed
}

func (d *document) warn(node *yaml.Node, code, message, remedy string) {
	d.reportAt(node.Line, node.Column, code, message, remedy)
	d.findings[len(d.findings)-1].Severity = protocols.Warning
}
