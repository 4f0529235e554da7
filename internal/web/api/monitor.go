package api

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/internal/web/api/metrics"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/qactions"
)

// healthAction is the id of /healthz, whose failures have been logged where they arose.
const healthAction = "get-health"

type health struct {
	Status string         `json:"status" enum:"ok"`
	Faults []alarms.Scope `json:"faults,omitempty" doc:"The kinds of Pollux's own alarms that do not keep it from working."`
}

// getHealth names only the kinds of fault, as anyone may ask.
func (a *API) getHealth(*visit, *nothing) (*reply[health], error) {
	if a.Cluster != nil && a.Cluster.Permit() != nil {
		return nil, a.Cluster.Permit()
	}
	faults, healthy := a.Alarms.Health()
	if !healthy {
		return nil, refuse(http.StatusServiceUnavailable, "Pollux has faults of the kinds %v; `pollux alarms` has the details", faults)
	}
	return answer(health{"ok", faults})
}

// runsItsShare reports whether this process has all the elements that it should, and so knows their alarms.
func (a *API) runsItsShare() bool {
	return a.Cluster == nil || a.Cluster.Permit() == nil && a.Cluster.Settled()
}

func (a *API) monitorRoutes() {
	handle(a, route{id: healthAction, pattern: "GET /healthz", bare: true, need: anyone, reach: anywhere,
		summary: "Answer once every element has its saved values and accepts sets, and while state can be stored"}, a.getHealth)
	handle(a, route{id: "list-ports", pattern: "GET /ports", need: viewer, reach: mergedChoosing("address", holdersQueue),
		summary: "List the ports' queues"}, a.listPorts)
	handle(a, route{id: "get-workers", pattern: "GET /workers", need: fleetViewer, reach: anywhere, summary: "Read the state of the scripts' worker pool"},
		func(*visit, *nothing) (*reply[qactions.Status], error) { return answer(a.Scripts.Status()) })

	registry := metrics.NewRegistry(a.Fleet, a.Ports, a.Scripts, a.Alarms, a.runsItsShare)
	if a.Cluster != nil {
		registry.MustRegister(metrics.Cluster(a.Cluster))
	}
	own := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	handle(a, route{id: "get-metrics", pattern: "GET /metrics", bare: true, need: fleetViewer, reach: anywhere, produces: []string{"text/plain"},
		summary: "Read the engine's own figures, for Prometheus"},
		func(*visit, *nothing) (*huma.StreamResponse, error) {
			return &huma.StreamResponse{Body: func(ctx huma.Context) {
				r, w := humago.Unwrap(ctx)
				own.ServeHTTP(w, r)
			}}, nil
		})
	handle(a, route{id: "get-element-metrics", pattern: "GET /metrics/elements", bare: true, need: viewer, reach: mergedValues, produces: []string{"text/plain"},
		summary: "Read the numeric values that are not stale, for Prometheus"},
		func(v *visit, _ *nothing) (*huma.StreamResponse, error) {
			return streamed(metrics.MediaType, func(w http.ResponseWriter) error { return metrics.WriteValues(w, v.among(a.Fleet.List())) })
		})
}

// holdersQueue chooses between two nodes' queues for one IP:port. That of a node which has handed it over is idle,
// or busy with asking for it back, and then that node waits in the other.
func holdersQueue(a, b json.RawMessage) json.RawMessage {
	for _, sign := range []string{`waiting.#(%"node *")`, "since"} {
		if inA, inB := gjson.GetBytes(a, sign).Exists(), gjson.GetBytes(b, sign).Exists(); inA {
			return a
		} else if inB {
			return b
		}
	}
	return a
}

// listPorts gives a caller with a scope only the queues that its elements are in, and "" for the others in them.
func (a *API) listPorts(v *visit, in *Page) (*reply[list[port.QueueStatus]], error) {
	var queues []port.QueueStatus
	for _, q := range a.Ports.Queues() {
		names := append([]string{q.Serving}, q.Waiting...)
		for i, name := range names {
			if !a.seesName(v, name) {
				names[i] = ""
			}
		}
		if v.caller.Unlimited() || slices.Max(names) != "" {
			q.Serving, q.Waiting = names[0], names[1:]
			queues = append(queues, q)
		}
	}
	return pageByName(*in, queues, func(q port.QueueStatus) string { return q.Address })
}
