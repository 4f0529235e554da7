package protocoltest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/authoring/simulation"
	"github.com/pollux-engine/pollux/internal/authoring/simulator"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// aspect is one key of an expectation.
type aspect struct {
	key     string
	check   func(*judge)
	rewrite func(*judge) *yaml.Node // what the key should hold, keeping what is right in it
}

func aspects() []aspect {
	return []aspect{
		{"requests", (*judge).checkRequests, (*judge).rewriteRequests},
		{"counts", (*judge).checkCounts, (*judge).rewriteCounts},
		{"values", (*judge).checkValues, (*judge).rewriteValues},
		{"display", (*judge).checkDisplay, (*judge).rewriteDisplay},
		{"stale", func(j *judge) { j.checkAge(j.want.Stale, true) }, func(j *judge) *yaml.Node { return j.rewriteAge(j.want.Stale, true) }},
		{"fresh", func(j *judge) { j.checkAge(j.want.Fresh, false) }, func(j *judge) *yaml.Node { return j.rewriteAge(j.want.Fresh, false) }},
		{"rows", (*judge).checkTables, (*judge).rewriteTables},
		{"errors", (*judge).checkErrors, (*judge).rewriteErrors},
		{"alarms", (*judge).checkAlarms, (*judge).rewriteAlarms},
	}
}

// mismatch is one way in which a test fails.
type mismatch struct {
	line int
	key  string // of the expectation; empty when no expectation could be right
	text string
}

// judge holds one step's observation against its expectation.
type judge struct {
	*suite
	step       *step
	want       *expectation
	seen       *simulation.Observation
	cells      map[place]*poll.Value
	key        string // the aspect being checked
	mismatches []mismatch
}

func (s *suite) judge(step *step, seen *simulation.Observation) *judge {
	j := &judge{suite: s, step: step, want: &step.Expect, seen: seen, cells: map[place]*poll.Value{}}
	for i, v := range seen.Values {
		j.cells[place{s.protocol.ParamByID(v.ID), v.Key}] = &seen.Values[i]
	}
	for _, doubt := range seen.Doubts {
		if doubt.Why != simulator.OtherBody {
			j.fail(step.Node, "%s", doubt)
		}
	}
	for _, a := range aspects() {
		j.key = a.key
		a.check(j)
	}
	return j
}

func (j *judge) fail(at config.Node, format string, arguments ...any) {
	if at.YAML == nil {
		at = j.step.Node
	}
	j.mismatches = append(j.mismatches, mismatch{at.YAML.Line, j.key, fmt.Sprintf(format, arguments...)})
}

func (j *judge) checkRequests() {
	if j.want.Requests == nil {
		return
	}
	const context = 5
	wanted, got := j.want.Requests, j.seen.Requests
	for i, want := range wanted {
		if i == len(got) {
			j.fail(want.Node, "request %d: want %s, got no more requests", i+1, want.Request)
			return
		}
		for _, difference := range want.differences(got[i]) {
			j.fail(want.Node, "request %d: %s", i+1, difference)
		}
	}
	if extra := got[len(wanted):]; len(extra) > 0 {
		lines := make([]string, min(len(extra), context))
		for i := range lines {
			lines[i] = extra[i].String()
		}
		j.fail(j.want.at("requests"), "requests: want %d, got %d, going on with %s", len(wanted), len(got), strings.Join(lines, ", "))
	}
}

func fits(written string, r simulator.Request) bool {
	pattern, _ := simulator.ParsePattern(written) // loading has checked it
	return pattern.Matches(r)
}

func (want request) differences(got simulator.Request) (differences []string) {
	if !fits(want.Request, got) {
		return []string{fmt.Sprintf("want %s, got %s", want.Request, got)}
	}
	if want.Body != nil && *want.Body != got.Body {
		differences = append(differences, fmt.Sprintf("body: want %q, got %q", *want.Body, got.Body))
	}
	for _, name := range inOrder(want.Headers) {
		if text := headerOf(got, name); text != want.Headers[name].text {
			differences = append(differences, fmt.Sprintf("header %s: want %q, got %q", name, want.Headers[name].text, text))
		}
	}
	return differences
}

func headerOf(r simulator.Request, name string) string {
	if strings.EqualFold(name, "Host") {
		return r.Host
	}
	return strings.Join(r.Header.Values(name), ", ")
}

func (j *judge) count(written string) (n int) {
	for _, r := range j.seen.Requests {
		if fits(written, r) {
			n++
		}
	}
	return n
}

func (j *judge) checkCounts() {
	for _, written := range inOrder(j.want.Counts) {
		want := j.want.Counts[written]
		if n, _ := strconv.Atoi(want.text); n != j.count(written) {
			j.fail(want.Node, "%s: want %d requests, got %d", written, n, j.count(written))
		}
	}
}

func describes(want scalar, f poll.Failure) bool {
	cause, part, _ := strings.Cut(want.text, ":")
	return cause == f.Cause && strings.Contains(f.Message, strings.TrimSpace(part))
}

func (j *judge) occurred(want scalar) bool {
	return slices.ContainsFunc(j.seen.Errors, func(f poll.Failure) bool { return describes(want, f) })
}

func (j *judge) unexpectedErrors() []poll.Failure {
	return slices.DeleteFunc(slices.Clone(j.seen.Errors), func(f poll.Failure) bool {
		return slices.ContainsFunc(j.want.Errors, func(want scalar) bool { return describes(want, f) })
	})
}

func (j *judge) checkErrors() {
	for _, want := range j.want.Errors {
		if !j.occurred(want) {
			j.fail(want.Node, "errors: want %s, which did not occur", want.text)
		}
	}
	for _, f := range j.unexpectedErrors() {
		j.fail(config.Node{}, "unexpected error: %s: %s", f.Cause, f.Message)
	}
}

func (j *judge) alarmMeant(want alarm) simulation.Alarm {
	meant := simulation.Alarm{Key: want.Key, Severity: want.Severity}
	if at := j.lookUp(want.Parameter); want.Parameter != "" {
		if meant.Parameter = at.param.Name; at.key != "" {
			meant.Key = at.key
		}
	}
	return meant
}

func (j *judge) checkAlarms() {
	if j.want.Alarms == nil {
		return
	}
	active := map[string]config.Severity{}
	for _, a := range j.seen.Alarms {
		active[a.Place()] = a.Severity
	}
	for _, want := range j.want.Alarms {
		at := j.alarmMeant(want).Place()
		if active[at] != want.Severity {
			j.fail(want.Node, "alarm on %s: want %s, got %s", at, want.Severity, active[at])
		}
		delete(active, at)
	}
	for _, a := range j.seen.Alarms {
		if active[a.Place()] != config.Normal {
			j.fail(j.want.at("alarms"), "alarm on %s: want %s, got %s", a.Place(), config.Normal, a.Severity)
		}
	}
}
