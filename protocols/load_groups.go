package protocols

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

var randomStart = regexp.MustCompile(`^random\s*=\s*(\d{1,7})\s*:\s*(\d{1,7})$`)

// groupItemReader reads a driver's tag in a group's Content.
type groupItemReader struct {
	tag  string
	read func(*Group, *markup.Node) GroupItem
}

func (l *loader) group(g *Group, n *markup.Node) {
	g.Condition = l.condition(n)
	l.place(g, n)
	var members []*markup.Node // without the unknown tags
	if content := n.Child("Content"); content != nil {
		for _, member := range content.Children {
			item, known := l.groupItem(g, member)
			if known {
				members = append(members, member)
			}
			if item.Operation != nil || item.Effect != (Effect{}) {
				g.Items = append(g.Items, item)
			}
		}
	}
	kind := n.Child("Type").Value()
	l.checkMixedGroup(g, kind, members)
	g.Immediate = (kind == "action" || kind == "trigger") && !g.polls()
}

// groupItem reads a tag in a group's Content. The item is blank if what it names does not exist.
func (l *loader) groupItem(g *Group, n *markup.Node) (item GroupItem, known bool) {
	switch n.Name {
	case "Action":
		item.Action = l.actions.Find(n)
	case "Trigger":
		item.Trigger = l.triggers.Find(n)
	default:
		i := slices.IndexFunc(l.groupItems, func(r groupItemReader) bool { return r.tag == n.Name })
		if i < 0 {
			return item, false
		}
		item = l.groupItems[i].read(g, n)
		l.checkDriver(g, item.Operation, n)
	}
	item.Next = n.Attr("next").Milliseconds()
	return item, true
}

// checkDriver refuses an operation in a group whose connection belongs to another driver.
func (l *loader) checkDriver(g *Group, op *Operation, at *markup.Node) {
	if c := l.protocol.Connections[g.Connection]; op != nil && c.Driver >= 0 && c.Driver != op.Driver {
		l.Fail(at, schema.CodeBadValue, fmt.Sprintf("group %d cannot run %s, since connection %d is of type %s", g.ID, op, g.Connection, c.Type),
			"name a connection of the right type in the connection attribute of <Group>")
	}
}

// checkMixedGroup warns of the first member that does not fit the group's Type or, without one, the first member.
func (l *loader) checkMixedGroup(g *Group, kind string, members []*markup.Node) {
	if len(members) == 0 {
		return
	}
	expected := members[0].Name
	switch kind {
	case "action", "poll action":
		expected = "Action"
	case "trigger", "poll trigger":
		expected = "Trigger"
	case "poll":
		expected = l.pollTag(members)
	}
	if i := slices.IndexFunc(members, func(n *markup.Node) bool { return n.Name != expected }); i >= 0 {
		l.Warn(members[i], CodeMixedGroup, fmt.Sprintf("group %d is for %ss but also lists this %s", g.ID, strings.ToLower(expected), members[i].Label()),
			"give each kind of item its own group, with the Type that fits; Pollux runs them in order, DataMiner does not")
	}
}

// pollTag returns the tag that a group of type poll is meant to list: that of its first operation, else the first driver's.
func (l *loader) pollTag(members []*markup.Node) string {
	for _, n := range members {
		if n.Name != "Action" && n.Name != "Trigger" {
			return n.Name
		}
	}
	if len(l.groupItems) > 0 {
		return l.groupItems[0].tag
	}
	return "Operation"
}

func (l *loader) timer(t *Timer, n *markup.Node) {
	t.Condition = l.condition(n)
	t.Period, t.Interval = n.Child("Time").Milliseconds(), n.Child("Interval").Milliseconds()
	for _, member := range n.All("Content", "Group") {
		if g := l.groups.Find(member); g != nil {
			t.Groups = append(t.Groups, g)
		}
	}
	initial := n.Child("Time").Attr("initial")
	start := strings.ToLower(initial.Value())
	t.Initial = start != "false"
	if bounds := randomStart.FindStringSubmatch(start); bounds != nil {
		from, _ := strconv.Atoi(bounds[1])
		to, _ := strconv.Atoi(bounds[2])
		t.Earliest, t.Latest = time.Duration(min(from, to))*time.Second, time.Duration(max(from, to))*time.Second
	} else if start != "" && start != "true" && start != "false" {
		l.BadValue(initial, initial.Text, "write true, false, or random=FROM:TO in seconds")
	}
}
