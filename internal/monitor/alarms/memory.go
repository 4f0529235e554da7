package alarms

import "github.com/pollux-engine/pollux/protocols"

// InMemory returns a manager that holds one element against its protocol's limits, and the element's Settings.Watch.
// It stores and sends nothing, so it can only observe the engine and list active alarms, and needs no closing.
func InMemory(element string, protocol *protocols.Protocol) (*Manager, func(*protocols.Param) bool) {
	m, p := &Manager{history: &history{progress: &progress{}, closed: true}, monitors: map[string]*monitor{}}, newPlan(protocol, nil)
	m.ensure(element, func(monitor *monitor) { monitor.follow(protocol, p) })
	return m, p.watches
}
