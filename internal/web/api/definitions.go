package api

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

const (
	maxBulk   = 32 << 20
	trialTime = time.Minute
)

type settingsBody struct{ Body config.Element }

type settingsChange struct {
	IfMatch
	Body config.Element
}

type bulkChanges struct {
	fleet.Changes
	IfMatch map[string]string `json:"if_match,omitempty" doc:"By name, the ETags of elements to update or delete. If one has changed since, the answer is 412."`
}

type bulkRequest struct {
	Tags string `header:"If-Match" doc:"In place of if_match: a list with the ETag of every element to update or delete."`
	Body bulkChanges
}

func (a *API) definitionRoutes() {
	handle(a, route{id: "get-settings", pattern: "GET /elements/{element}/settings", need: administrator, reach: atOwner,
		summary: "Read an element's settings, with " + config.Redaction + " for its secrets"},
		func(v *visit, _ *nothing) (*tagged[config.Element], error) {
			d := a.Fleet.Latest(v.element.Name())
			if d == nil || !v.caller.Covers(d.Name, d.Settings().Labels) {
				return nil, noElement(v.element.Name())
			}
			return &tagged[config.Element]{etagOf(d), d.Redacted()}, nil
		})
	handle(a, route{id: "create-element", pattern: "POST /elements", need: administrator, reach: anywhere, status: http.StatusCreated, summary: "Add an element"},
		func(v *visit, in *settingsBody) (*tagged[element], error) {
			v.audit.Element = in.Body.Name
			return a.define(v, in.Body.Name, fleet.Changes{Create: []config.Element{in.Body}})
		})
	handle(a, route{id: "change-element", pattern: "PUT /elements/{element}", need: administrator, reach: anywhereByName,
		summary: "Replace an element's settings; a secret given as " + config.Redaction + " is kept"}, a.changeElement)
	handle(a, route{id: "delete-element", pattern: "DELETE /elements/{element}", need: administrator, reach: anywhereByName,
		summary: "Delete an element and its saved values"},
		func(v *visit, in *IfMatch) (*nothing, error) {
			return nil, a.apply(v, fleet.Changes{Delete: []string{v.request.PathValue("element")}, Current: in.current()})
		})
	handle(a, route{id: "change-elements", pattern: "POST /elements/bulk", need: administrator, reach: anywhere, maxBody: maxBulk, maxValues: bulkMaxValues,
		summary: "Add, change and delete elements: all of them, or none"}, a.changeElements)
	handle(a, route{id: "test-element", pattern: "POST /elements/test", need: administrator, reach: anywhere,
		summary: "Poll a device once with these settings, and store nothing"}, a.testElement)
	handle(a, route{id: "reload", pattern: "POST /reload", need: fleetAdmin, reach: everywhere,
		summary: "Read the configuration and its protocols again; with a mistake in them, nothing changes"},
		func(v *visit, _ *nothing) (*reply[fleet.Report], error) {
			report, err := a.Reload(context.WithoutCancel(v))
			if errors.Is(err, fleet.ErrBadConfig) {
				return nil, refuseFiles(err, report.Findings)
			}
			return &reply[fleet.Report]{report}, err
		})
}

func namesOf(elements []config.Element) []string {
	names := make([]string, len(elements))
	for i, e := range elements {
		names[i] = e.Name
	}
	return names
}

func (a *API) changeElements(v *visit, in *bulkRequest) (*nothing, error) {
	changes, tags := in.Body.Changes, in.Body.IfMatch
	v.note("create %s; update %s; delete %s", namesOf(changes.Create), namesOf(changes.Update), changes.Delete)
	unused := maps.Clone(tags)
	for _, name := range slices.Concat(namesOf(changes.Update), changes.Delete) {
		delete(unused, name)
	}
	if len(unused) > 0 { // a misspelt name would leave its element unguarded
		return nil, refuse(http.StatusUnprocessableEntity, "if_match names %.100q, which is neither updated nor deleted", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	listed := IfMatch{in.Tags}.current()
	changes.Current = func(name, revision string) bool {
		tag, given := tags[name]
		return (!given || revisionIn(tag) == revision) && (listed == nil || listed(name, revision))
	}
	return nil, a.apply(v, changes)
}

func (a *API) changeElement(v *visit, in *settingsChange) (*tagged[element], error) {
	name := v.request.PathValue("element")
	if in.Body.Name != "" && in.Body.Name != name {
		return nil, refuse(http.StatusUnprocessableEntity, "an element cannot be renamed; add %q and delete %q", in.Body.Name, name)
	}
	in.Body.Name = name
	return a.define(v, name, fleet.Changes{Update: []config.Element{in.Body}, Current: in.current()})
}

func (a *API) define(v *visit, name string, changes fleet.Changes) (*tagged[element], error) {
	var etag string
	changes.Stored = func(_, revision string) { etag = `"` + revision + `"` }
	if err := a.apply(v, changes); err != nil {
		return nil, err
	}
	line, err := a.describeDefined(v, name)
	if err != nil {
		return nil, err
	}
	return &tagged[element]{etag, line.Body}, nil
}

func (a *API) describeDefined(v *visit, name string) (*reply[element], error) {
	if a.Cluster != nil {
		return a.describeAtOwner(v, name)
	}
	e, err := a.find(v, name)
	if err != nil {
		return nil, err
	}
	v.note("%s at %s", e.Definition().Settings().Protocol, e.Address())
	return answer(a.describe(e))
}

// apply holds changes to the caller's scope, both as the elements are and as they would be.
func (a *API) apply(v *visit, changes fleet.Changes) error {
	for _, name := range slices.Concat(namesOf(changes.Update), changes.Delete) {
		if !a.seesName(v, name) {
			return noElement(name)
		}
	}
	for _, e := range slices.Concat(changes.Create, changes.Update) {
		if err := a.checkScope(v, e); err != nil {
			return err
		}
	}
	// An element that left the file keeps its saved values, passwords among them, and has no labels to say whose they are.
	strange := slices.DeleteFunc(namesOf(changes.Create), func(name string) bool { return v.caller.Covers(name, nil) })
	if err := a.Fleet.CheckUnused(v, strange); err != nil {
		return err
	}
	return withSettingsProblems(a.Fleet.Apply(v, changes))
}

func (a *API) checkScope(v *visit, e config.Element) error {
	if !v.caller.Covers(e.Name, e.Labels) || a.Fleet.Defined(e.Name) != nil && !a.seesName(v, e.Name) {
		return refuse(http.StatusForbidden, "element %q would be outside the scope of %s, who is %s", e.Name, v.caller, v.caller.Describe())
	}
	return nil
}

func (a *API) testElement(v *visit, in *settingsBody) (*reply[*poll.Result], error) {
	v.audit.Element = in.Body.Name
	if err := a.checkScope(v, in.Body); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(v, trialTime)
	defer cancel()
	result, err := a.Fleet.Test(ctx, in.Body)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, refuse(http.StatusGatewayTimeout, "the poll was not done after %s", trialTime)
	}
	return &reply[*poll.Result]{result}, withSettingsProblems(err)
}

// withSettingsProblems lists each mistake of the first element that has any, so that a form can point at its fields.
func withSettingsProblems(err error) error {
	invalid, ok := errors.AsType[*fleet.InvalidError](err)
	if !ok {
		return err
	}
	problem := refuse(http.StatusUnprocessableEntity, "%s", strings.TrimSpace(err.Error()))
	for _, p := range invalid.Problems {
		problem.Add(&huma.ErrorDetail{Location: "body." + p.Path, Message: p.Message + "; " + p.Remedy})
	}
	return problem
}
