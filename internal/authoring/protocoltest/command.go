package protocoltest

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pollux-engine/pollux/internal/authoring/simulation"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// The exit statuses of a run.
const (
	Passed = 0
	Failed = 1
	Broken = 2 // a file has a mistake, or there is nothing to run
)

// maxShown is how many of a test's mismatches are printed.
const maxShown = 50

// Options are what `pollux test` is given.
type Options struct {
	Targets []string // test files, folders, protocols, or built-in protocols' names; none is the current folder
	Run     string   // a regular expression for tests' names
	Update  bool
	JUnit   string        // the path of a report to write
	Timeout time.Duration // of one test, in real time; 0 is simulation.DefaultLimit
}

// result is how one test went.
type result struct {
	name       string
	took       time.Duration
	checkers   []*checker
	mismatches []mismatch
}

// outcome is how one file went.
type outcome struct {
	path       string
	loadErrors string // why its tests could not run
	results    []result
}

// Run is `pollux test`, and returns its exit status.
func Run(ctx context.Context, o Options, stdout, stderr io.Writer) int {
	outcomes, err := o.runAll(ctx, stdout)
	passed, failed, broken := tally(outcomes)
	if err == nil && passed+failed+broken == 0 {
		err = fmt.Errorf("no test's name matches %q", o.Run)
	}
	if err == nil && o.JUnit != "" {
		err = writeJUnit(o.JUnit, outcomes)
	}
	switch {
	case err != nil:
		fmt.Fprintln(stderr, "pollux:", err)
		return Broken
	case broken > 0:
		fmt.Fprintf(stdout, "%d passed, %d failed; files with mistakes: %d\n", passed, failed, broken)
		return Broken
	}
	fmt.Fprintf(stdout, "%d passed, %d failed\n", passed, failed)
	return min(failed, Failed)
}

func tally(outcomes []outcome) (passed, failed, broken int) {
	for _, file := range outcomes {
		if file.loadErrors != "" {
			broken++
		}
		for _, r := range file.results {
			if len(r.mismatches) == 0 {
				passed++
			} else {
				failed++
			}
		}
	}
	return passed, failed, broken
}

func (o Options) runAll(ctx context.Context, out io.Writer) (outcomes []outcome, err error) {
	names, err := regexp.Compile(o.Run)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	if len(o.Targets) == 0 {
		o.Targets = []string{"."}
	}
	var sources []source
	for _, target := range o.Targets {
		found, err := find(target)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	for _, from := range sources {
		file := o.runFile(ctx, from, names, out)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		file.print(out)
		outcomes = append(outcomes, file)
	}
	return outcomes, nil
}

func (o Options) runFile(ctx context.Context, from source, names *regexp.Regexp, out io.Writer) outcome {
	for updated := false; ; updated = true {
		s, findings := load(from, o.Update)
		if s == nil {
			var loadErrors strings.Builder
			config.WriteFindings(&loadErrors, findings)
			return outcome{path: from.path, loadErrors: loadErrors.String()}
		}
		file := outcome{path: from.path, results: s.run(ctx, names, o.Timeout)}
		if !o.Update || updated || ctx.Err() != nil {
			return file
		}
		changed, err := s.update(file.results)
		if err != nil {
			file.loadErrors = terminal.Safe(err.Error()) + "\n"
		}
		if !changed || err != nil {
			return file
		}
		fmt.Fprintln(out, "updated", terminal.Safe(from.path)) // and run again, which shows what differs from run to run
	}
}

func (s *suite) run(ctx context.Context, names *regexp.Regexp, limit time.Duration) []result {
	results := make([]result, len(s.Tests))
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for i := range s.Tests {
		if names.MatchString(s.Tests[i].Name) {
			running.Go(func() error {
				results[i] = s.runTest(ctx, i, limit)
				return nil
			})
		}
	}
	_ = running.Wait() // a failure is in its result
	return slices.DeleteFunc(results, func(r result) bool { return r.name == "" })
}

func (s *suite) runTest(ctx context.Context, i int, limit time.Duration) result {
	t, start := &s.Tests[i], time.Now()
	r := result{name: t.Name}
	for seen, err := range simulation.Run(ctx, s.scenarios[i], limit) {
		step := &t.Steps[len(r.checkers)]
		if err != nil {
			r.mismatches = append(r.mismatches, mismatch{line: step.YAML.Line, text: "the step did not finish: " + err.Error()})
			break
		}
		c := s.checkStep(step, seen)
		r.checkers, r.mismatches = append(r.checkers, c), append(r.mismatches, c.mismatches...)
	}
	r.took = time.Since(start)
	return r
}

func (file outcome) print(out io.Writer) {
	for _, r := range file.results {
		verdict := "ok  "
		if len(r.mismatches) > 0 {
			verdict = "FAIL"
		}
		fmt.Fprintf(out, "%s  %s\n", verdict, terminal.Safe(file.path+": "+r.name))
		for line := range strings.Lines(r.explain(file.path)) {
			fmt.Fprint(out, "      ", line)
		}
	}
	fmt.Fprint(out, file.loadErrors)
}

func (r result) explain(path string) string {
	var lines strings.Builder
	for _, m := range r.mismatches[:min(len(r.mismatches), maxShown)] {
		fmt.Fprintln(&lines, terminal.Safe(fmt.Sprintf("%s:%d: %s", path, m.line, m.text)))
	}
	if more := len(r.mismatches) - maxShown; more > 0 {
		fmt.Fprintf(&lines, "and %d more\n", more)
	}
	return lines.String()
}
