package protocols

import (
	"fmt"
	"slices"
	"strings"
)

// pairParams joins read and write parameters of one name, and fills the index by name.
func (l *loader) pairParams() {
	namesakes := make(map[string][]*Param, len(l.protocol.Params))
	for _, p := range l.protocol.Params {
		if name := strings.ToLower(p.Name); name != "" {
			namesakes[name] = append(namesakes[name], p)
		}
	}
	l.protocol.paramsByName = make(map[string]*Param, len(namesakes))
	for name, params := range namesakes {
		first := params[0]
		pair(params)
		if first.Type == Write && first.Twin != nil {
			first = first.Twin
		}
		l.protocol.paramsByName[name] = first
		for _, p := range params {
			if p != first && (p.Type != Write || p.Twin == nil) {
				l.Warn(l.params.nodes[p.Index].Child("Name"), CodeDuplicateName,
					fmt.Sprintf("%s has the name of parameter %d, so only its id finds it", p.Label(), first.ID), "give it a name of its own")
			}
		}
	}
	for _, p := range l.protocol.Params {
		if p.Setter && (p.Type != Write || p.Twin == nil) {
			p.Setter = false
			l.NoEffect(l.params.nodes[p.Index].Attr("setter"), "without a pair",
				"put it on a write parameter that has the Name of a read parameter")
		}
	}
}

// pair gives each write parameter the nearest free read parameter below its id, else one above it.
func pair(namesakes []*Param) {
	slices.SortStableFunc(namesakes, func(a, b *Param) int { return a.ID - b.ID })
	var waiting []*Param // all of one type
	for _, p := range namesakes {
		switch last := len(waiting) - 1; {
		case p.Type != Read && p.Type != Write:
		case last >= 0 && waiting[last].Type != p.Type:
			p.Twin, waiting[last].Twin = waiting[last], p
			waiting = waiting[:last]
		default:
			waiting = append(waiting, p)
		}
	}
}

// nameGroups fills the index of groups by name, and finds the group that a slow poll sends.
func (l *loader) nameGroups() {
	p := l.protocol
	p.groupsByName = make(map[string]*Group, len(p.Groups))
	for _, g := range slices.Backward(p.Groups) {
		if g.Name != "" {
			p.groupsByName[strings.ToLower(g.Name)] = g
		}
	}
	if p.Ping = p.groupsByID[-1]; p.Ping != nil {
		return
	}
	// Only a group that a timer polls will do: another may be a write, which must not be sent over and over.
	for _, t := range p.Timers {
		for _, g := range t.Groups {
			if (p.Ping == nil || g.Index < p.Ping.Index) && g.polls() {
				p.Ping = g
			}
		}
	}
}

func (g *Group) polls() bool {
	return slices.ContainsFunc(g.Items, func(item GroupItem) bool { return item.Operation != nil })
}
