package engine

import "github.com/pollux-engine/pollux/protocols"

// claimUnread gives the values that an exchange is meant to fill, and that nothing has written yet, an origin
// below root. They are then stale while it has failed, like those that it did fill. The mutex is held.
func (e *Element) claimUnread(root originID) {
	var claim func(p *protocols.Param, isPart bool)
	claim = func(p *protocols.Param, isPart bool) {
		s := &e.scalars.cells[p.Index]
		if p.Array != nil || p.IsColumn() || !isPart && s.origin != 0 {
			return
		}
		switch {
		case s.origin != 0 || s.seq != 0:
			if !isPart {
				return
			}
		case isPart:
			s.origin = root
		default:
			s.origin = e.origins.below(root, nil, awaiting)
		}
		for _, read := range p.Extracts {
			claim(read, false)
		}
		for _, q := range p.QActions {
			for _, target := range q.Sets {
				if target.Type == protocols.Read {
					claim(target, false)
				}
			}
		}
	}
	for _, p := range replyParams(e.program.polling.exchanges[e.origins.at(root).exchange].Exchange) {
		claim(p, true)
	}
}
