package protocols

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

var randomStart = regexp.MustCompile(`^random\s*=\s*(\d{1,7})\s*:\s*(\d{1,7})$`)

func (l *loader) group(g *Group, n *markup.Node) {
	g.Condition = l.condition(n)
	l.place(g, n)
	var members []*markup.Node
	if content := n.Child("Content"); content != nil {
		members = content.Children
	}
	kind := n.Child("Type").Value()
	expected, mixed := map[string]string{
		"poll": "Session", "action": "Action", "poll action": "Action", "trigger": "Trigger", "poll trigger": "Trigger",
	}[kind], false
	for _, member := range members {
		item, known := l.groupItem(member)
		if item.Session != nil || item.Effect != (Effect{}) {
			g.Items = append(g.Items, item)
		}
		if known && expected == "" {
			expected = member.Name
		} else if known && member.Name != expected && !mixed {
			mixed = true
			l.Warn(member, codeMixedGroup, fmt.Sprintf("group %d is for %ss but also lists this %s", g.ID, strings.ToLower(expected), member.Label()),
				"give each kind of item its own group, with the Type that fits; Pollux runs them in order, DataMiner does not")
		}
	}
	g.Immediate = (kind == "action" || kind == "trigger") && !g.polls()
}

// groupItem reads a tag in a group's Content. The item is blank if what it names does not exist.
func (l *loader) groupItem(n *markup.Node) (item GroupItem, known bool) {
	item.Next = milliseconds(n.Attr("next"))
	switch n.Name {
	case "Action":
		item.Action = l.actions.one(n)
	case "Trigger":
		item.Trigger = l.triggers.one(n)
	case "Session":
		if item.Session = l.sessions.one(n); item.Session != nil {
			item.Exchanges = l.chosenExchanges(item.Session, n.Attr("connection"))
		}
	default:
		return item, false
	}
	return item, true
}

func (l *loader) chosenExchanges(s *Session, connection *markup.Node) []*Exchange {
	id, ok := connection.Int()
	if !ok {
		return s.Exchanges
	}
	if e := l.exchangeByID[s][id]; e != nil {
		return []*Exchange{e}
	}
	l.Fail(connection, codeUnknownID, fmt.Sprintf("session %d has no <Connection> with id %d", s.ID, id),
		"correct the id; to choose the device's connection, put the attribute on <Group>")
	return nil
}

func (l *loader) timer(t *Timer, n *markup.Node) {
	t.Condition = l.condition(n)
	t.Period, t.Interval = milliseconds(n.Child("Time")), milliseconds(n.Child("Interval"))
	for _, member := range n.All("Content", "Group") {
		if g := l.groups.one(member); g != nil {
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
		l.badValue(initial, initial.Text, "write true, false, or random=FROM:TO in seconds")
	}
}
