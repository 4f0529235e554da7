package api

import (
	"slices"

	"github.com/pollux-engine/pollux/internal/monitor/alarms"
)

// mergedAlarms is mergedBy, but a node without its lease still lists its own faults, which say why it knows no more.
// It then names every node as missing.
func mergedAlarms(x *crossing) error {
	if x.relayed || x.Cluster.Permit() == nil || !x.caller.Unlimited() ||
		x.request.URL.Query().Get("element") != "" || len(x.Alarms.Faults()) == 0 {
		return mergedBy("id")(x)
	}
	x.missing = x.Cluster.Live()
	noteMissing(x.w, x.missing)
	return x.serve()
}

// whereAlarmIs is whereActive, but needs no other node for a fault of this one.
func whereAlarmIs(x *crossing) error {
	id := x.request.PathValue("id")
	if slices.ContainsFunc(x.Alarms.Faults(), func(a alarms.Alarm) bool { return a.ID == id }) {
		x.sought = x.relayed
		return x.serve()
	}
	return whereActive(x)
}
