package api

import (
	"encoding/hex"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pollux-engine/pollux/drivers/snmp/trap"
)

// TrapStatus is what has become of the SNMP traps at one node since it started.
type TrapStatus struct {
	Node     string `json:"node" doc:"Empty without a cluster."`
	Listen   string `json:"listen" doc:"Empty unless traps.listen is set."`
	EngineID string `json:"engine_id" doc:"In hexadecimal, for devices that send v3 informs and do not discover it."`

	Received  uint64 `json:"received" doc:"Datagrams read from the socket."`
	Dropped   uint64 `json:"dropped" doc:"Traps beyond the limits of an element that runs here."`
	Overflow  uint64 `json:"overflow" doc:"Datagrams that did not fit the socket's buffer. Only Linux counts them."`
	NotShared uint64 `json:"not_shared" doc:"In a cluster, datagrams that could not be passed to the other nodes."`
	Unmatched uint64 `json:"unmatched" doc:"Traps that no element took."`

	Recent []UnmatchedTrap `json:"recent" nullable:"false" doc:"The latest kinds of unmatched trap, newest first."`
}

// UnmatchedTrap counts the traps with one source and OID that no element took.
type UnmatchedTrap struct {
	Source string    `json:"source"`
	OID    string    `json:"oid" doc:"Empty if the trap could not be read."`
	Reason string    `json:"reason"`
	Count  uint64    `json:"count"`
	Last   time.Time `json:"last"`
}

// TrapStatusOf returns a receiver's figures.
func TrapStatusOf(r *trap.Receiver) TrapStatus {
	stats := r.Stats()
	status := TrapStatus{
		Listen: r.Addr(), EngineID: hex.EncodeToString([]byte(r.EngineID())), Recent: []UnmatchedTrap{},
		Received: stats.Received, Dropped: stats.Dropped, Overflow: stats.Overflow, Unmatched: stats.Unmatched,
	}
	for _, u := range stats.Recent {
		status.Recent = append(status.Recent, UnmatchedTrap{u.Source.String(), u.OID.String(), string(u.Reason), u.Count, u.Last.UTC()})
	}
	return status
}

// trapStatus returns this node's figures, which are all zero without a receiver.
func (o *Options) trapStatus() TrapStatus {
	status := TrapStatus{Recent: []UnmatchedTrap{}}
	if o.Traps != nil {
		status = o.Traps()
	}
	status.Node = o.nodeName()
	return status
}

func (h monitorHandlers) listTraps(_ *call, in *Page) (*reply[List[TrapStatus]], error) {
	return pageByName(*in, []TrapStatus{h.trapStatus()}, func(s TrapStatus) string { return "node " + s.Node })
}

func (h monitorHandlers) collectTraps(out chan<- prometheus.Metric) {
	count := func(name, help string, labels prometheus.Labels, n uint64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("pollux_traps_"+name+"_total", help, nil, labels), prometheus.CounterValue, float64(n))
	}
	s := h.trapStatus()
	count("received", "Datagrams read from the socket for traps.", nil, s.Received)
	count("unmatched", "Traps that no element took.", nil, s.Unmatched)
	for at, n := range map[string]uint64{"element": s.Dropped, "socket": s.Overflow, "cluster": s.NotShared} {
		count("dropped", "Traps that were dropped, by where there was no room.", prometheus.Labels{"at": at}, n)
	}
}
