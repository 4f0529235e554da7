package traprule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

const severityHelp = "Normal, Warning, Minor, Major, Critical, Timeout or Information"

// readAlarm reads mapAlarm and the TrapMappings, either of which may be absent. It returns nil if they raise no alarm.
func (l loader) readAlarm(p *protocols.Param, at, mappings *protocols.Node) *alarmMap {
	items := at.Split("|")
	switch {
	case len(items) == 0 && mappings == nil, len(items) > 0 && strings.EqualFold(items[0], "false"):
		return nil
	case len(items) == 0:
		at = mappings
	case strings.EqualFold(items[0], "true"):
		items = items[1:]
	default:
		l.BadValue(at, items[0], "begin it with TRUE or FALSE")
		return nil
	}
	m, valid := &alarmMap{}, true
	for _, item := range items {
		if remedy := m.readItem(item); remedy != "" {
			l.BadValue(at, item, remedy)
			valid = false
		}
	}
	for _, tag := range mappings.All("TrapMapping") {
		m.mappings = append(m.mappings, l.readMapping(p, tag))
	}
	hasSeverity := func(each mapping) bool { return each.severity != "" }
	if valid && len(m.levels) == 0 && !slices.ContainsFunc(m.mappings, hasSeverity) {
		l.NoEffect(at, "without a severity", "add one, such as Severity:1:Major,* in mapAlarm")
	}
	return m
}

// readItem reads one part of mapAlarm. If that is wrong, it returns what to do.
func (m *alarmMap) readItem(item string) (remedy string) {
	name, rest, _ := strings.Cut(item, ":")
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "severity":
		if !m.readLevels(rest) {
			return "write a binding, and each severity with its values, such as Severity:1:Critical,1,2;Normal,3; a severity is " + severityHelp
		}
	case "value":
		m.text = parseTemplate(rest)
	case "link":
		if !m.readLink(rest) {
			return "write the bindings that identify the alarm, such as Link:2,3 or, with a group, Link:-1,2,3; " + bindingHelp
		}
	case "ignoresingleclear":
		m.ignoreSingleClear = true
	default:
		return "its parts are Severity, Value, Link and IgnoreSingleClear, with | between them"
	}
	return ""
}

func (m *alarmMap) readLevels(text string) bool {
	ref, levels, _ := strings.Cut(text, ":")
	binding, ok := parseBindingRef(ref)
	for _, level := range markup.Split(levels, ";") {
		word, patterns, hasPatterns := strings.Cut(level, ",")
		severity := parseSeverity(word)
		ok = ok && hasPatterns && severity != ""
		m.levels = append(m.levels, mapping{binding: binding, pattern: Wildcards(strings.Split(patterns, ",")...), severity: severity})
	}
	return ok && len(m.levels) > 0
}

// readLink reads the bindings by which a trap finds its alarm and, after a semicolon, those by which the next one does.
func (m *alarmMap) readLink(text string) bool {
	var links []*link
	group := 0
	for _, part := range markup.Split(text, ";") {
		words := markup.Split(part, ",")
		if len(words) == 0 {
			return false
		}
		if number, err := strconv.Atoi(words[0]); err == nil && number < 0 {
			group, words = number, words[1:]
		}
		bindings, ok := parseBindingRefs(words)
		if !ok {
			return false
		}
		links = append(links, &link{group, bindings})
	}
	if len(links) == 0 || len(links) > 2 {
		return false
	}
	m.link, m.nextLink = links[0], links[len(links)-1]
	return true
}

func (l loader) readMapping(p *protocols.Param, tag *protocols.Node) mapping {
	m := mapping{text: parseTemplate(tag.Attr("value").Value())}
	if match := tag.Attr("bindingMatch"); match.Given() && match.Value() != "*" {
		ref, patterns, found := strings.Cut(match.Value(), ":")
		binding, ok := parseBindingRef(ref)
		if !found || !ok {
			l.BadValue(match, match.Value(), "write a binding and its values, such as 2:5|6, or *; "+bindingHelp)
		}
		m.binding, m.pattern = binding, Wildcards(strings.Split(patterns, "|")...)
	}
	severity := tag.Attr("severity")
	m.severity = parseSeverity(severity.Value())
	if level, isID := cutWord(severity.Value(), "id:"); isID {
		if converted, ok := p.Convert(value.Text(strings.TrimSpace(level))); ok && level != "" {
			m.severity, m.level = driver.ByLimits, converted
		}
	}
	if severity.Given() && m.severity == "" {
		l.BadValue(severity, severity.Value(), "write "+severityHelp+"; NoAlarm; or id: and one of the parameter's values")
	}
	return m
}

// parseSeverity returns "" for a word that is no severity.
func parseSeverity(word string) driver.Severity {
	word = strings.ToLower(strings.TrimSpace(word))
	severity := driver.Severity(strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(word, "low"), "high")))
	switch severity {
	case driver.Normal, driver.Warning, driver.Minor, driver.Major, driver.Critical, driver.Timeout, driver.Information:
		return severity
	case "noalarm", "notrap":
		return noAlarm
	}
	return ""
}

var placeholder = regexp.MustCompile(`\[[0-9.]+\]`)

// parseTemplate returns nil for an empty text. Brackets round anything but a binding stay as they are.
func parseTemplate(text string) (t template) {
	done := 0
	for _, at := range placeholder.FindAllStringIndex(text, -1) {
		if binding, ok := parseBindingRef(text[at[0]+1 : at[1]-1]); ok {
			t, done = append(t, templatePart{text[done:at[0]], binding}), at[1]
		}
	}
	if done < len(text) {
		t = append(t, templatePart{text: text[done:]})
	}
	return t
}
