package protocoltest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// mostListed is how many requests a blank expectation lists; it counts more than that.
const mostListed = 30

func text(s string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	if strings.ContainsAny(s, "\r\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func plain(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: s} }

func literal(v value.Value) *yaml.Node {
	if v.Kind() == value.KindText {
		return text(v.String())
	}
	return plain(poll.Literal(v))
}

func mapping(style yaml.Style, content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Style: style, Content: content}
}

func sequence(style yaml.Style) *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode, Style: style} }

func add(to *yaml.Node, content ...*yaml.Node) { to.Content = append(to.Content, content...) }

// inPlaceOf gives a node the comments of an old one, which may be nil, and the style of an old list or mapping.
func inPlaceOf(old, node *yaml.Node) *yaml.Node {
	if old != nil {
		node.HeadComment, node.LineComment, node.FootComment = old.HeadComment, old.LineComment, old.FootComment
		if old.Kind == node.Kind && len(old.Content) > 0 {
			node.Style = old.Style
		}
	}
	return node
}

// rewritten returns the expectation that holds, or nil if the written one does.
func (j *judge) rewritten() *yaml.Node {
	node, changed := mapping(0), false
	if j.want.YAML != nil && !j.want.IsNull() {
		node = inPlaceOf(j.want.YAML, mapping(0, slices.Clone(j.want.YAML.Content)...))
	}
	for _, a := range aspects() {
		failed := slices.ContainsFunc(j.mismatches, func(m mismatch) bool { return m.key == a.key })
		if !failed && !j.want.blank(a.key) && !j.fills(a.key) {
			continue
		}
		content := a.rewrite(j)
		if key, old := member(node, a.key); key != nil {
			node.Content[slices.Index(node.Content, key)+1] = inPlaceOf(old, content)
		} else if len(content.Content) > 0 || a.key == "alarms" {
			add(node, text(a.key), content)
		}
		changed = true
	}
	if !changed {
		return nil
	}
	return node
}

// fills reports whether an empty `expect:` gets that key.
func (j *judge) fills(key string) bool {
	left := "counts"
	if len(j.seen.Requests) > mostListed {
		left = "requests"
	}
	return j.want.IsNull() && key != left && key != "fresh"
}

func (j *judge) rewriteRequests() *yaml.Node {
	list := sequence(0)
	for i, got := range j.seen.Requests {
		var want request
		if i < len(j.want.Requests) {
			if want = j.want.Requests[i]; want.differences(got) == nil {
				add(list, want.YAML)
				continue
			}
		}
		node, headers := mapping(0, text("request"), text(got.String())), mapping(yaml.FlowStyle)
		if got.Body != "" {
			add(node, text("body"), text(got.Body))
		}
		for _, name := range inOrder(want.Headers) {
			add(headers, text(name), text(headerOf(got, name)))
		}
		if len(headers.Content) > 0 {
			add(node, text("headers"), headers)
		} else if got.Body == "" {
			node = text(got.String())
		}
		add(list, inPlaceOf(want.YAML, node))
	}
	return list
}

func (j *judge) rewriteCounts() *yaml.Node {
	var all []string
	for _, r := range j.seen.Requests {
		all = append(all, r.String())
	}
	slices.Sort(all)
	_, old := member(j.want.YAML, "counts")
	return rewriteMapping(old, j.want.Counts, slices.Compact(all), func(written string) *yaml.Node { return plain(strconv.Itoa(j.count(written))) })
}

// rewriteMapping gives each wanted name, or without any each of all, its content. A name with none is left out.
func rewriteMapping(old *yaml.Node, wanted map[string]scalar, all []string, content func(name string) *yaml.Node) *yaml.Node {
	node := mapping(0)
	if wanted != nil {
		all = inOrder(wanted)
	}
	for _, name := range all {
		key, _ := member(old, name)
		if got, want := content(name), wanted[name]; got == nil {
			continue
		} else if want.YAML != nil && want.YAML.Value == got.Value && want.IsNull() == (config.Node{YAML: got}).IsNull() {
			add(node, cmp.Or(key, text(name)), want.YAML)
		} else {
			add(node, cmp.Or(key, text(name)), inPlaceOf(want.YAML, got))
		}
	}
	return node
}

// nameOf returns what finds a parameter again.
func (j *judge) nameOf(p *protocols.Param) string {
	if j.protocol.FindParam(p.Name) == p {
		return p.Name
	}
	return strconv.Itoa(p.ID)
}

// scalars names those that are picked, of the scalars that `pollux poll` shows.
func (j *judge) scalars(pick func(poll.Value) bool) (names []string) {
	shown := poll.ShownParams(j.protocol)
	for _, v := range j.seen.Values {
		if p := j.protocol.ParamByID(v.ID); p.Table == nil && !p.Secret && shown[p] && pick(v) {
			names = append(names, j.nameOf(p))
		}
	}
	return names
}

func (j *judge) rewriteCells(key string, wanted map[string]scalar, all []string, content func(*poll.Value) *yaml.Node) *yaml.Node {
	_, old := member(j.want.YAML, key)
	return rewriteMapping(old, wanted, all, func(name string) *yaml.Node {
		if got := j.cells[j.lookUp(name)]; got != nil {
			return content(got)
		}
		return nil
	})
}

func (j *judge) rewriteValues() *yaml.Node {
	all := j.scalars(func(poll.Value) bool { return true })
	return j.rewriteCells("values", j.want.Values, all, func(v *poll.Value) *yaml.Node { return literal(v.Value) })
}

func (j *judge) rewriteDisplay() *yaml.Node {
	all := j.scalars(func(v poll.Value) bool { return v.Display != v.Value.String() })
	return j.rewriteCells("display", j.want.Display, all, func(v *poll.Value) *yaml.Node { return text(v.Display) })
}

func (j *judge) rewriteAge(wanted []scalar, stale bool) *yaml.Node {
	list := sequence(yaml.FlowStyle)
	for _, name := range wanted {
		if j.wrongAge(name.text, stale) == "" {
			add(list, name.YAML)
		}
	}
	if wanted == nil {
		for _, name := range j.scalars(func(v poll.Value) bool { return v.Stale == stale }) {
			add(list, text(name))
		}
	}
	return list
}

func (j *judge) rewriteTables() *yaml.Node {
	node := mapping(0)
	_, old := member(j.want.YAML, "rows")
	if j.want.Rows == nil {
		for _, p := range j.protocol.Params {
			if p.Array != nil && !p.Array.Columns[p.Array.Key].Secret {
				add(node, text(j.nameOf(p)), j.rewriteRows(p, nil, nil))
			}
		}
		return node
	}
	for entry := range slices.Chunk(old.Content, 2) {
		name := entry[0].Value
		add(node, entry[0], inPlaceOf(entry[1], j.rewriteRows(j.lookUp(name).param, j.want.Rows[name], entry[1])))
	}
	return node
}

// rewriteRows keeps each row's columns, and gives a new row those of the first.
func (j *judge) rewriteRows(table *protocols.Param, wanted []map[string]scalar, old *yaml.Node) *yaml.Node {
	var columns []string
	for _, column := range table.Array.Columns {
		if !column.Secret {
			columns = append(columns, cmp.Or(column.Name, strconv.Itoa(column.ID)))
		}
	}
	list, written, nodes := sequence(0), map[string]map[string]scalar{}, map[string]*yaml.Node{}
	for i, row := range slices.Backward(wanted) {
		key, _ := j.keyOf(table, row)
		written[key], nodes[key], columns = row, old.Content[i], inOrder(row)
	}
	for _, key := range j.keysOf(table) {
		row := rewriteMapping(nodes[key], written[key], columns, func(name string) *yaml.Node {
			return literal(j.cells[place{table.FindColumn(name), key}].Value)
		})
		row.Style = yaml.FlowStyle
		add(list, inPlaceOf(nodes[key], row))
	}
	return list
}

func (j *judge) rewriteErrors() *yaml.Node {
	list, listed := sequence(yaml.FlowStyle), map[string]bool{}
	for _, want := range j.want.Errors {
		if j.occurred(want) {
			add(list, want.YAML)
		}
	}
	for _, f := range j.unexpectedErrors() {
		if !listed[f.Cause] {
			listed[f.Cause] = true
			add(list, text(f.Cause))
		}
	}
	return list
}

func (j *judge) rewriteAlarms() *yaml.Node {
	list, old := sequence(0), map[string]*yaml.Node{}
	for _, want := range j.want.Alarms {
		old[j.alarmMeant(want).Place()] = want.YAML
	}
	for _, a := range j.seen.Alarms {
		node := mapping(yaml.FlowStyle)
		for _, field := range [][2]string{{"parameter", a.Parameter}, {"key", a.Key}, {"severity", a.Severity.String()}} {
			if field[1] != "" {
				add(node, text(field[0]), text(field[1]))
			}
		}
		add(list, inPlaceOf(old[a.Place()], node))
	}
	return list
}
