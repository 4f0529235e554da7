package protocols

import (
	"fmt"
	"slices"
	"strings"
)

// pairParams joins read and write parameters of one name, and fills the index by name.
func (l paramLoader) pairParams() {
	sameName := make(map[string][]*Param, len(l.protocol.Params))
	for _, p := range l.protocol.Params {
		if name := strings.ToLower(p.Name); name != "" {
			sameName[name] = append(sameName[name], p)
		}
	}
	l.protocol.paramsByName = make(map[string]*Param, len(sameName))
	for name, params := range sameName {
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
func pair(sameName []*Param) {
	slices.SortStableFunc(sameName, func(a, b *Param) int { return a.ID - b.ID })
	var waiting []*Param // all of one type
	for _, p := range sameName {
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
