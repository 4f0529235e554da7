package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/protocols"
)

const (
	// glance is how often a feed looks for changes. Nothing is pushed to it, so polling never waits for a browser.
	glance = 200 * time.Millisecond
)

func (a *API) feedRoutes() {
	handle(a, route{id: "watch-fleet", pattern: "GET /live", need: viewer, reach: mergedFeed, produces: []string{eventStream},
		summary: "Follow the fleet: the events elements and alarms"},
		func(v *visit, _ *nothing) (*huma.StreamResponse, error) {
			if a.Cluster != nil && !v.relayed {
				return a.feed(v, func(ctx context.Context, f feed) error { return a.watchCluster(ctx, v, f) })
			}
			elements, tally := &fleetWatch{api: a, visit: v}, &alarmWatch{api: a, visit: v}
			return a.watch(v, func(f feed) error { return cmp.Or(elements.look(f), tally.look(f)) })
		})
	handle(a, route{id: "watch-element", pattern: "GET /elements/{element}/live", need: viewer, reach: atOwner, produces: []string{eventStream},
		summary: "Follow an element: the events element, values and tables"},
		func(v *visit, _ *nothing) (*huma.StreamResponse, error) {
			w := &elementWatch{api: a, visit: v, values: map[int]engine.Reading{}, tables: map[int]uint64{}}
			return a.watch(v, w.look)
		})
}

// feed runs a reply of server-sent events until the client leaves, its credential or its sight of the element ends,
// or the server stops.
func (a *API) feed(v *visit, run func(context.Context, feed) error) (*huma.StreamResponse, error) {
	return streamed(eventStream, func(w http.ResponseWriter) error {
		ctx, cancel := a.while(v)
		defer cancel()
		w.Header().Set("X-Accel-Buffering", "no")
		f := feed{a.confirming(v, w), func() bool {
			return v.element == nil || a.Fleet.Get(v.element.Name()) == v.element && v.sees(v.element)
		}}
		if f.beat() == nil && v.request.Method != http.MethodHead {
			_ = run(ctx, f) // however a feed ends, the client connects again and is told then what is wrong
		}
		return nil
	})
}

// while returns the context of a feed. The node that let a relayed caller in also watches the credential.
func (a *API) while(v *visit) (context.Context, context.CancelFunc) {
	var ctx context.Context
	var cancel context.CancelFunc
	if v.relayed {
		ctx, cancel = context.WithCancel(v)
	} else {
		ctx, cancel = a.Directory.While(v, v.caller)
	}
	disarm := context.AfterFunc(a.live, cancel)
	return ctx, func() {
		disarm()
		cancel()
	}
}

func (a *API) watch(v *visit, look func(feed) error) (*huma.StreamResponse, error) {
	return a.feed(v, func(ctx context.Context, f feed) error {
		glances, beats := time.Tick(glance), time.Tick(heartbeat)
		err := cmp.Or(look(f), f.flush())
		for err == nil {
			select {
			case <-ctx.Done():
				err = ctx.Err()
			case <-beats:
				err = f.beat()
			case <-glances:
				err = cmp.Or(look(f), f.flush())
			}
		}
		return err
	})
}

// fleetChanges is the event elements.
type fleetChanges struct {
	All     bool      `json:"all"` // Changed is the whole fleet, as in a feed's first event
	Changed []element `json:"changed"`
	Removed []string  `json:"removed"`
}

// fleetWatch remembers what a client has been told of the fleet.
type fleetWatch struct {
	api   *API
	visit *visit
	told  []sighting // by name; nil before the first look
	spare []sighting
}

// sighting is enough to tell that an element's line has changed.
type sighting struct {
	name       string
	definition *fleet.Definition
	state      engine.State
	severity   string
}

func (a *API) sight(e *fleet.Element) sighting {
	return sighting{e.Name(), e.Definition(), e.State(), a.Alarms.Severity(e.Name()).String()}
}

func (w *fleetWatch) look(f feed) error {
	changes := fleetChanges{All: w.told == nil, Changed: []element{}, Removed: []string{}}
	before, now := w.told, slices.Grow(w.spare[:0], 1)
	for e := range w.visit.among(w.api.Fleet.List()) {
		seen := w.api.sight(e)
		for ; len(before) > 0 && before[0].name < seen.name; before = before[1:] {
			changes.Removed = append(changes.Removed, before[0].name)
		}
		if len(before) == 0 || before[0] != seen {
			changes.Changed = append(changes.Changed, w.api.describeAs(e, seen))
		}
		if len(before) > 0 && before[0].name == seen.name {
			before = before[1:]
		}
		now = append(now, seen)
	}
	for _, gone := range before {
		changes.Removed = append(changes.Removed, gone.name)
	}
	w.told, w.spare = now, w.told
	if !changes.All && len(changes.Changed)+len(changes.Removed) == 0 {
		return nil
	}
	return f.send("elements", "", changes)
}

// alarmWatch remembers what a client has been told of the alarms that it sees.
type alarmWatch struct {
	api     *API
	visit   *visit
	version uint64
	told    *alarms.Tally
}

func (w *alarmWatch) look(f feed) error {
	version := w.api.Alarms.Version()
	if w.told != nil && version == w.version {
		return nil
	}
	tally, told := w.api.Alarms.Tally(w.api.alarmFilter(w.visit, AlarmFilter{}).Sees), w.told
	if w.version, w.told = version, &tally; told != nil && told.Equal(tally) {
		return nil
	}
	return f.send("alarms", "", tally)
}

// liveTable is an item of the event tables.
type liveTable struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	Rows int    `json:"rows"`
}

// elementWatch remembers what a client has been told of one element.
type elementWatch struct {
	api     *API
	visit   *visit
	told    sighting
	version uint64
	values  map[int]engine.Reading
	tables  map[int]uint64
}

func (w *elementWatch) look(f feed) error {
	e := w.visit.element
	version, seen := e.Version(), w.api.sight(e)
	if seen != w.told {
		if err := f.send("element", "", w.api.describeAs(e, seen)); err != nil {
			return err
		}
	} else if version == w.version {
		return nil
	}
	if seen.state != w.told.state {
		clear(w.tables) // their versions count within one run
	}
	w.told, w.version = seen, version
	return cmp.Or(sendAny(f, "values", w.changedValues()), sendAny(f, "tables", w.changedTables()))
}

func sendAny[T any](f feed, name string, items []T) error {
	if len(items) == 0 {
		return nil
	}
	return f.send(name, "", items)
}

func (w *elementWatch) changedValues() (changed []parameter) {
	for _, r := range w.visit.element.ShortReadings() {
		if w.values[r.Param.ID] != r {
			w.values[r.Param.ID], changed = r, append(changed, parameterFrom(r))
		}
	}
	return changed
}

func (w *elementWatch) changedTables() (changed []liveTable) {
	e := w.visit.element
	for _, p := range e.Protocol().Params {
		if p.Type != protocols.Array {
			continue
		}
		version := e.TableVersion(p)
		if told, known := w.tables[p.ID]; !known || told != version {
			w.tables[p.ID], changed = version, append(changed, liveTable{p.ID, p.Name, e.RowCount(p)})
		}
	}
	return changed
}
