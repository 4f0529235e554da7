package config

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/pollux-engine/pollux/protocols"
)

const limitOrderRemedy = "let the low limits fall and the high ones rise from warning to critical; `off` takes one away"

// ruleID names one rule of a template.
type ruleID struct {
	section, template string
	index             int
}

// rulePlace is where a rule, and its protocol and parameter, stand in the file.
type rulePlace struct{ rule, protocol, parameter protocols.Position }

// doubtTemplates notes where the rules are, and judges them by the file's elements.
func (l *loader) doubtTemplates(root *yaml.Node) {
	c := l.config
	c.rulePlaces = map[ruleID]rulePlace{}
	note := func(section, template string) {
		for i, node := range ruleNodes(root, section, template) {
			protocol, _ := locate(node, "protocol")
			parameter, _ := locate(node, "parameter")
			c.rulePlaces[ruleID{section, template, i}] = rulePlace{
				l.position(node.Line, node.Column), l.position(protocol.Line, protocol.Column), l.position(parameter.Line, parameter.Column),
			}
		}
	}
	for name := range c.Alarms.Templates {
		note("alarms", name)
	}
	for name := range c.Trends.Templates {
		note("trends", name)
	}
	l.findings = append(l.findings, c.DoubtRules(c.Elements)...)
}

// DoubtRules warns of rules that can never apply to some elements, and of limits that are out of order.
// They are no errors, since an element that is added later may have another protocol.
func (c *Config) DoubtRules(elements []*Definition) (findings protocols.Findings) {
	for name, rules := range c.Alarms.Templates {
		users := protocolsUsing(elements, func(e *Element) bool { return e.Alarms == name })
		for i, rule := range rules {
			at := c.rulePlaces[ruleID{"alarms", name, i}]
			findings = append(findings, doubtSelector(rule.Selector, users, at)...)
			if disorder := disorderAt(rules, i, users); disorder != "" {
				findings = append(findings, warning(at.rule, "limit-order", disorder, limitOrderRemedy)...)
			}
		}
	}
	for name, rules := range c.Trends.Templates {
		users := protocolsUsing(elements, func(e *Element) bool { return e.Trends == name })
		for i, rule := range rules {
			findings = append(findings, doubtSelector(rule.Selector, users, c.rulePlaces[ruleID{"trends", name, i}])...)
		}
	}
	slices.SortFunc(findings, compareFindings)
	return findings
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

func protocolsUsing(elements []*Definition, uses func(*Element) bool) (users []*protocols.Protocol) {
	for _, d := range elements {
		if uses(d.common) && !slices.Contains(users, d.Protocol) {
			users = append(users, d.Protocol)
		}
	}
	return users
}

func doubtSelector(s Selector, users []*protocols.Protocol, at rulePlace) protocols.Findings {
	if len(users) == 0 || slices.Contains(users, nil) { // a protocol that has not loaded may be the one
		return nil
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
		return warning(at.protocol, "unused-rule", fmt.Sprintf("no element that uses this template has a protocol named %q", s.Protocol),
			suggest(s.Protocol, names, "write the Name from the protocol's file"))
	case s.Parameter != "" && !slices.ContainsFunc(fitting, applies):
		what := "parameter"
		if s.Row != "" {
			what = "column"
		}
		return warning(at.parameter, "unused-rule", fmt.Sprintf("%q matches no %s that can be watched in the elements that use this template", s.Parameter, what),
			"correct the pattern, or remove the rule")
	}
	return nil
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

// warning returns none for a rule that has no place, as in a file that could not be read.
func warning(at protocols.Position, code, message, remedy string) protocols.Findings {
	if at.Line == 0 {
		return nil
	}
	return protocols.Findings{{Position: at, Severity: protocols.Warning, Code: code, Message: message, Remedy: remedy}}
}
