// Package compare is `pollux diff`: it rehearses two versions of a protocol on one recording, side by side.
package compare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/authoring/har"
	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/authoring/simulation"
	"github.com/pollux-engine/pollux/internal/authoring/simulator"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/lineage"
)

// Report is what differs, and what could not be compared.
type Report struct {
	Polls      int             `json:"polls"`
	Different  []Poll          `json:"differences"`
	Unanswered []Unanswered    `json:"unanswered"`
	LeftBehind []lineage.Reuse `json:"left_behind,omitempty"`
}

// Poll holds the differences that first showed, or changed, in one poll.
type Poll struct {
	Number int           `json:"poll"`
	Values []poll.Change `json:"values,omitempty"`
	Alarms []AlarmChange `json:"alarms,omitempty"`
	Errors []LoneError   `json:"errors,omitempty"`
}

// AlarmChange is a place where the versions' alarms differ.
type AlarmChange struct {
	Place string          `json:"place"`
	Old   config.Severity `json:"old"`
	New   config.Severity `json:"new"`
}

// LoneError is an error that only one version has.
type LoneError struct {
	Version string `json:"version"` // old or new
	poll.Failure
}

// Unanswered is a request that the recording has no proper answer to.
type Unanswered struct {
	Version string `json:"version"` // old, new or both
	simulation.Doubt
}

// steps polls as often as the recording's most frequent request was made, and at that request's pace.
func steps(exchanges []har.Exchange) []simulation.Step {
	const usualPace = 10 * time.Second // where the recording has no times
	var most []time.Time
	times := map[string][]time.Time{}
	for _, x := range simulator.WithoutChallenges(exchanges) {
		key := x.Origin + simulator.Identify(x)
		if times[key] = append(times[key], x.Started); len(times[key]) > len(most) {
			most = times[key]
		}
	}
	all := make([]simulation.Step, len(most))
	for i := range all {
		if all[i] = (simulation.Step{Poll: true, WantsValues: true}); i > 0 {
			all[i].After = cmp.Or(min(most[i].Sub(most[i-1]), 24*time.Hour), usualPace)
		}
	}
	all[0].Replies = [][]simulator.Reply{simulator.Replay(exchanges)}
	return all
}

// comparison keeps the last poll's differences, which are not listed again.
type comparison struct {
	Report
	standing map[string]bool
	doubts   map[simulation.Doubt]int // places in Unanswered
}

func run(ctx context.Context, before, after simulation.Scenario, limit time.Duration) (*Report, error) {
	c := &comparison{Report: Report{Different: []Poll{}, Unanswered: []Unanswered{}}, doubts: map[simulation.Doubt]int{}}
	nextOld, stop := iter.Pull2(simulation.Run(ctx, before, limit))
	defer stop()
	for seenNew, err := range simulation.Run(ctx, after, limit) {
		if c.Polls++; err != nil {
			return nil, fmt.Errorf("poll %d of %s did not finish: %w", c.Polls, after.Protocol, err)
		}
		seenOld, err, _ := nextOld()
		if err != nil {
			return nil, fmt.Errorf("poll %d of %s did not finish: %w", c.Polls, before.Protocol, err)
		}
		c.add(seenOld, seenNew)
	}
	return &c.Report, nil
}

func (c *comparison) add(before, after *simulation.Observation) {
	standing := map[string]bool{}
	repeats := func(facts ...any) bool {
		key, _ := json.Marshal(facts) // they are part of the report
		standing[string(key)] = true
		return c.standing[string(key)]
	}
	p := Poll{
		Number: c.Polls,
		Values: slices.DeleteFunc(poll.Compare(before.Values, after.Values, false), func(change poll.Change) bool {
			return repeats(change.Old, change.New)
		}),
		Alarms: slices.DeleteFunc(compareAlarms(before.Alarms, after.Alarms), func(a AlarmChange) bool { return repeats(a) }),
		Errors: slices.DeleteFunc(append(loneErrors("old", before, after), loneErrors("new", after, before)...), func(e LoneError) bool { return repeats(e) }),
	}
	if c.standing = standing; len(p.Values)+len(p.Alarms)+len(p.Errors) > 0 {
		c.Different = append(c.Different, p)
	}
	c.addDoubts("old", before.Doubts)
	c.addDoubts("new", after.Doubts)
}

func compareAlarms(before, after []simulation.Alarm) (changes []AlarmChange) {
	byPlace := map[string]AlarmChange{}
	for _, a := range before {
		byPlace[a.Place()] = AlarmChange{Place: a.Place(), Old: a.Severity}
	}
	for _, a := range after {
		byPlace[a.Place()] = AlarmChange{a.Place(), byPlace[a.Place()].Old, a.Severity}
	}
	for _, change := range byPlace {
		if change.Old != change.New {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b AlarmChange) int { return cmp.Compare(a.Place, b.Place) })
	return changes
}

func loneErrors(version string, own, other *simulation.Observation) (lone []LoneError) {
	for _, f := range own.Errors {
		if !slices.Contains(other.Errors, f) {
			lone = append(lone, LoneError{version, f})
		}
	}
	return lone
}

func (c *comparison) addDoubts(version string, doubts []simulation.Doubt) {
	for _, doubt := range doubts {
		if i, known := c.doubts[doubt]; !known {
			c.doubts[doubt], c.Unanswered = len(c.Unanswered), append(c.Unanswered, Unanswered{version, doubt})
		} else if c.Unanswered[i].Version != version {
			c.Unanswered[i].Version = "both"
		}
	}
}
