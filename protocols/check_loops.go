package protocols

// checkTriggerLoops warns of linked logic that sets itself off. That is no error: a condition may end it, and else
// the engine does.
func (l *loader) checkTriggerLoops() {
	p, g, start := l.protocol, graph{}, &Item{}
	link(g, start, p.Triggers...)
	for _, t := range p.Triggers {
		g.linkEffects(&t.Item, t.Then...)
		g.linkEffects(&t.Item, t.Else...)
	}
	for _, a := range p.Actions {
		// A copy comes to rest by itself: the second time, it changes nothing.
		if a.Type == Go || a.Type.computes() && a.Type != Copy {
			link(g, &a.Item, a.Params...)
		}
	}
	for _, param := range p.Params {
		link(g, &param.Item, param.OnChange...)
	}
	g.loops(start, func(loop []*Item) {
		l.add(loop[0].Pos, Warning, codeTriggerLoop, "the logic runs in a loop: "+l.describe(loop),
			"break it, or make sure that a Condition ends it within 100 steps")
	})
}

func (l *loader) checkLoginLoops() {
	g, start := graph{}, &Item{}
	link(g, start, l.protocol.Sessions...)
	for _, s := range l.protocol.Sessions {
		link(g, &s.Item, s.Login)
	}
	g.loops(start, func(loop []*Item) {
		l.Fail(l.sessions.nodes[loop[0].Index].Attr("login"), codeLoginLoop, "a login waits for itself: "+l.describe(loop),
			"remove the login attribute from the session that logs in")
	})
}
