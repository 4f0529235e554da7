package api

import (
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/web/access"
)

// element is an element's line in the fleet.
type element struct {
	Name     string            `json:"name"`
	Protocol string            `json:"protocol" doc:"The protocol's Name."`
	Address  string            `json:"address"`
	State    string            `json:"state" enum:"active,timeout,paused,stopped,error"`
	Severity string            `json:"severity" doc:"Of its worst alarm, or normal."`
	Labels   map[string]string `json:"labels,omitempty"`
	Node     string            `json:"node,omitempty" doc:"In a cluster, where it runs."`
	Error    string            `json:"error,omitempty" doc:"Why it cannot run, in the state error."`
}

func (a *API) describe(e *fleet.Element) element { return a.describeAs(e, a.sight(e)) }

func (a *API) describeAs(e *fleet.Element, seen sighting) element {
	line := element{
		Name: seen.name, Protocol: e.Protocol().Name, Address: e.Address(),
		State: string(seen.state), Severity: seen.severity, Labels: seen.definition.Settings().Labels, Node: a.nodeName(),
	}
	if fault := seen.definition.Fault; fault != nil {
		line.Protocol, line.Error = seen.definition.Settings().Protocol, fault.Error()
	}
	return line
}

type elementQuery struct {
	Page
	Search   string   `query:"search" doc:"Text in the name, protocol, address or a label's value, in any letter case."`
	Label    []string `query:"label,explode" doc:"KEY=VALUE; all must hold."`
	State    []string `query:"state" enum:"active,timeout,paused,stopped,error"`
	Severity []string `query:"severity" enum:"normal,warning,minor,major,critical,timeout"`
}

func (a *API) elementRoutes() {
	handle(a, route{id: "list-elements", pattern: "GET /elements", need: viewer, reach: mergedBy("name"), summary: "List the elements by name"}, a.listElements)
	handle(a, route{id: "get-element", pattern: "GET /elements/{element}", need: viewer, reach: atOwner, summary: "Read an element's state"},
		func(v *visit, _ *nothing) (*reply[element], error) { return answer(a.describe(v.element)) })
	handle(a, route{id: "get-layout", pattern: "GET /elements/{element}/layout", need: viewer, reach: atOwner,
		summary: "Read how the element's protocol presents its parameters"},
		func(v *visit, _ *nothing) (*reply[layout], error) { return answer(layoutOf(v.element.Definition())) })
	handle(a, route{id: "get-queues", pattern: "GET /elements/{element}/queues", need: viewer, reach: atOwner,
		summary: "Read what each queue and entry point is running, and what waits"},
		func(v *visit, _ *nothing) (*reply[engine.Queues], error) { return answer(v.element.Queues()) })
	for _, command := range []fleet.Command{fleet.Start, fleet.Stop, fleet.Pause, fleet.Restart} {
		verb := string(command)
		handle(a, route{id: verb + "-element", pattern: "POST /elements/{element}/" + verb, need: operator, reach: atOwner,
			summary: strings.ToUpper(verb[:1]) + verb[1:] + " an element; its state outlasts a restart"},
			func(v *visit, _ *nothing) (*reply[element], error) {
				if err := a.Fleet.Control(v, v.element.Name(), command); err != nil {
					return nil, err
				}
				return answer(a.describe(v.element))
			})
	}
}

func (a *API) listElements(v *visit, in *elementQuery) (*reply[list[element]], error) {
	after, err := cursorOf[string](in.Page)
	if err != nil {
		return nil, err
	}
	labels := map[string]string{}
	for _, label := range in.Label {
		key, text, ok := strings.Cut(label, "=")
		if _, twice := labels[key]; !ok || twice {
			return nil, refuse(http.StatusUnprocessableEntity, "label %q: write KEY=VALUE, and each key once", label)
		}
		labels[key] = text
	}
	search := strings.ToLower(in.Search)
	return pageOf(in.Page, func(yield func(element) bool) {
		for e := range v.among(a.Fleet.After(after)) {
			line := a.describe(e)
			if access.HasLabels(line.Labels, labels) && anyOf(in.State, line.State) && anyOf(in.Severity, line.Severity) &&
				line.mentions(search) && !yield(line) {
				return
			}
		}
	}, func(e element) string { return e.Name }), nil
}

// among returns the elements that the caller sees.
func (v *visit) among(elements []*fleet.Element) iter.Seq[*fleet.Element] {
	return func(yield func(*fleet.Element) bool) {
		for _, e := range elements {
			if v.sees(e) && !yield(e) {
				return
			}
		}
	}
}

func anyOf(wanted []string, text string) bool {
	return len(wanted) == 0 || slices.Contains(wanted, text)
}

func (e element) mentions(lower string) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), lower) }
	if lower == "" || has(e.Name) || has(e.Protocol) || has(e.Address) {
		return true
	}
	for _, text := range e.Labels {
		if has(text) {
			return true
		}
	}
	return false
}
