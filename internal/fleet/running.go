package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/protocols"
)

// Report says what a change did to the running elements.
type Report struct {
	Added        []string           `json:"added"`
	Restarted    []string           `json:"restarted"`
	Removed      []string           `json:"removed"`
	NeedsRestart []string           `json:"needs_restart"` // settings that changed, but only apply once Pollux starts again
	LeftBehind   []LeftBehind       `json:"left_behind,omitempty" doc:"The parameters whose ids now mean others."`
	Findings     protocols.Findings `json:"findings"`
}

func (r Report) sorted() Report {
	for _, names := range [][]string{r.Added, r.Restarted, r.Removed} {
		slices.Sort(names)
	}
	return r
}

// redefine records new definitions and makes the running elements match. A nil definition removes its element. It needs
// mu.
func (f *Fleet) redefine(ctx context.Context, changes map[string]*Definition, why Removal) (report Report, err error) {
	ctx = context.WithoutCancel(ctx) // a change that has begun is finished
	left := f.predictLeftBehind(changes)
	if f.options.Redefined == nil {
		report, err = f.redefineLocal(ctx, changes, why)
	} else {
		report, err = f.redefineInCluster(ctx, changes, why)
	}
	report.LeftBehind, report.Findings = left, f.checkRules(changes)
	return report, err
}

// redefineLocal is redefine for elements that are to run here.
func (f *Fleet) redefineLocal(ctx context.Context, changes map[string]*Definition, why Removal) (report Report, err error) {
	var stopping, stateChanged []*Element
	var starting []*Definition
	for name, d := range changes {
		f.define(name, d)
		switch e := f.Get(name); {
		case e == nil && d == nil:
		case e == nil:
			starting, report.Added = append(starting, d), append(report.Added, name)
		case d == nil:
			stopping, report.Removed = append(stopping, e), append(report.Removed, name)
		case !e.Definition().RunsLike(d):
			stopping, starting, report.Restarted = append(stopping, e), append(starting, d), append(report.Restarted, name)
		default:
			if e.definition.Swap(d).Settings().State != d.Settings().State {
				stateChanged = append(stateChanged, e)
			}
		}
	}
	err = f.replace(ctx, stopping, starting, func(e *Element) Removal {
		if changes[e.Name()] != nil {
			return Replaced
		}
		return why
	})
	return report.sorted(), errors.Join(err, f.applyConfiguredStates(ctx, stateChanged))
}

// replace stops some elements and starts definitions instead. It reads the records in between, when they are complete.
// An element that started without its records would overwrite them, so if they cannot be read, the old elements resume.
func (f *Fleet) replace(ctx context.Context, stopping []*Element, starting []*Definition, why func(*Element) Removal) error {
	states := make(map[*Element]engine.State, len(stopping))
	for _, e := range stopping {
		states[e] = e.State()
	}
	inParallel(stopping, func(e *Element) { e.Stop() })
	owned, err := f.readOwned(ctx, starting)
	if err != nil {
		err = fmt.Errorf("the stored values cannot be read, so no element is restarted or added, and those that ran go on: %w", err)
		starting, stopping = nil, slices.DeleteFunc(stopping, func(e *Element) bool {
			if why(e) == Replaced {
				e.resume(states[e])
			}
			return why(e) == Replaced
		})
	}
	f.removeAll(stopping, why)
	return errors.Join(err, f.addAll(starting, owned, stopping))
}

// resume puts a stopped element back in the state that it had.
func (e *Element) resume(state engine.State) {
	switch state {
	case engine.Stopped, engine.Broken:
	case engine.Paused:
		e.Pause()
	default:
		e.Start()
	}
}

func (f *Fleet) define(name string, d *Definition) {
	if f.defined[name] = d; d == nil {
		delete(f.defined, name)
	}
}

// removeAll stops elements in parallel, so that they share one grace period. They stay listed until publish drops them.
func (f *Fleet) removeAll(elements []*Element, why func(*Element) Removal) {
	inParallel(elements, func(e *Element) { e.Stop() })
	for _, e := range elements {
		for _, hook := range f.options.Hooks {
			hook.Removed(e, why(e))
		}
		e.Close()
	}
}

func inParallel(elements []*Element, do func(*Element)) {
	var group sync.WaitGroup
	for _, e := range elements {
		group.Go(func() { do(e) })
	}
	group.Wait()
}

// addAll starts elements from definitions, and lists them instead of those that are gone.
func (f *Fleet) addAll(definitions []*Definition, owned map[string][]store.Record, gone []*Element) (err error) {
	slices.SortFunc(definitions, func(a, b *Definition) int { return strings.Compare(a.Name, b.Name) })
	left := leftBehind{}
	made, states := make([]*Element, 0, len(definitions)), make([]config.State, 0, len(definitions))
	for _, d := range definitions {
		e, state, failure := f.build(d, owned[d.Name], left)
		if failure != nil { // one element's damaged record must not keep the rest from running
			f.options.Log.Error("an element cannot run", "element", d.Name, "error", failure)
			e, state, failure = f.build(f.brokenDefinition(d, failure), owned[d.Name], left)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("element %s: %w", d.Name, failure))
			continue
		}
		made, states = append(made, e), append(states, state)
	}
	for _, l := range left.list() {
		f.options.Log.Warn("a parameter's history is left behind", "protocol", l.Protocol, "elements", l.Elements, "change", l.String())
	}
	f.publish(made, gone)
	for i, e := range made {
		f.setState(e, states[i])
	}
	return err
}

func (f *Fleet) readOwned(ctx context.Context, definitions []*Definition) (map[string][]store.Record, error) {
	if len(definitions) == 0 {
		return nil, nil
	}
	names := make([]string, len(definitions))
	for i, d := range definitions {
		names[i] = d.Name
	}
	records, err := f.options.Records.ReadOwned(ctx, names...)
	owned := map[string][]store.Record{}
	for _, record := range records {
		owned[record.Owner] = append(owned[record.Owner], record)
	}
	return owned, err
}

// build makes a stopped element with its saved values, and returns the state that it should be in.
func (f *Fleet) build(d *Definition, records []store.Record, left leftBehind) (*Element, config.State, error) {
	in, err := f.identify(d, records)
	if err != nil {
		return nil, "", err
	}
	left.add(d.Protocol, in.reuses)
	startState, err := f.initialState(d, in)
	if err != nil {
		return nil, "", err
	}
	settings := d.EngineSettings()
	settings.Saved, settings.Watch = startState.saved, f.watch(d)
	e := &Element{generations: in.generations}
	e.definition.Store(d)
	if e.Element, err = f.engine.NewElement(settings); err != nil {
		return nil, "", err
	}
	for _, hook := range f.options.Hooks {
		hook.Added(e, in.records)
	}
	return e, startState.state, nil
}

func (f *Fleet) watch(d *Definition) (watched func(*protocols.Param) bool) {
	for _, hook := range f.options.Hooks {
		switch earlier, watch := watched, hook.Watch(d); {
		case earlier == nil:
			watched = watch
		case watch != nil:
			watched = func(p *protocols.Param) bool { return earlier(p) || watch(p) }
		}
	}
	return watched
}

func (f *Fleet) publish(made, gone []*Element) {
	isGone := make(map[*Element]bool, len(gone))
	for _, e := range gone {
		isGone[e] = true
	}
	list := slices.DeleteFunc(slices.Concat(f.List(), made), func(e *Element) bool { return isGone[e] })
	slices.SortFunc(list, func(a, b *Element) int { return strings.Compare(a.Name(), b.Name()) })
	f.running.Store(&list)
}

// applyConfiguredStates applies a change of the configured state to elements that otherwise go on running.
func (f *Fleet) applyConfiguredStates(ctx context.Context, elements []*Element) error {
	definitions := make([]*Definition, len(elements))
	for i, e := range elements {
		definitions[i] = e.Definition()
	}
	owned, err := f.readOwned(ctx, definitions)
	if err != nil {
		return err
	}
	states := make(map[*Element]config.State, len(elements))
	for _, e := range elements {
		startState, err := f.initialState(e.Definition(), inherited{records: owned[e.Name()], generations: e.generations})
		if err != nil {
			return err
		}
		states[e] = startState.state
	}
	inParallel(elements, func(e *Element) { f.setState(e, states[e]) })
	return nil
}
