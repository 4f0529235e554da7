package protocols

import "cmp"

// checkTriggerLoops warns of linked logic that triggers itself. That is no error: a condition may end the loop, and otherwise
// the engine ends it.
func (l checker) checkTriggerLoops() {
	p, g, start := l.protocol, graph{}, &Item{}
	link(g, start, p.Triggers...)
	for _, t := range p.Triggers {
		g.linkEffects(&t.Item, t.Then...)
		g.linkEffects(&t.Item, t.Else...)
	}
	for _, a := range p.Actions {
		// A loop through a copy ends by itself, since the second copy changes nothing.
		if a.Type == Go || a.Type.computes() && a.Type != Copy {
			link(g, &a.Item, a.Params...)
		}
	}
	for _, param := range p.Params {
		link(g, &param.Item, param.OnChange...)
	}
	g.loops(start, func(loop []*Item) {
		l.add(loop[0].Pos, Warning, CodeTriggerLoop, "the logic runs in a loop: "+describeLoop(loop, l.logicKind),
			"break it, or make sure that a Condition ends it within 100 steps")
	})
}

func (l checker) checkLoginLoops() {
	operations, g, start := l.protocol.Operations, graph{}, &Item{}
	link(g, start, operations...)
	for _, op := range operations {
		link(g, &op.Item, op.Login)
	}
	kindOf := func(item *Item) string { return operations[item.Index].Kind }
	g.loops(start, func(loop []*Item) {
		n := l.operationNodes[loop[0].Index]
		l.Fail(cmp.Or(n.Attr("login"), n), CodeLoginLoop, "a login waits for itself: "+describeLoop(loop, kindOf),
			"remove the login attribute from the "+kindOf(loop[0])+" that logs in")
	})
}

// logicKind returns the word for a parameter, an action or a trigger.
func (l checker) logicKind(item *Item) string {
	switch {
	case l.params.has(item):
		return l.params.kind
	case l.actions.has(item):
		return l.actions.kind
	}
	return l.triggers.kind
}
