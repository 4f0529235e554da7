package survey

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

var metricType = regexp.MustCompile(`(?m)^# TYPE \S+ (?:counter|gauge|histogram|summary|untyped|unknown)\s*$`)

// IsMetrics reports whether a text is Prometheus's, even if it has a mistake.
func IsMetrics(text string) bool {
	var doc document.Metrics
	return metricType.MatchString(text) || doc.Parse(text) == nil && len(doc.All()) > 0 &&
		!slices.ContainsFunc(doc.All(), func(s document.Series) bool { return strings.HasSuffix(s.Name(), ":") }) // as in `level: 5`
}

// metrics makes a value of each metric without labels, and a table of each that has some.
func (w *walker) metrics(text string) error {
	var doc document.Metrics
	if err := doc.Parse(text); err != nil {
		return err
	}
	var names []string
	byName, seen := map[string][]document.Series{}, map[string]bool{}
	for _, s := range doc.All() {
		if seen[s.String()] {
			return fmt.Errorf("the reply has the series %.200s twice", s)
		}
		if byName[s.Name()] == nil {
			names = append(names, s.Name())
		}
		byName[s.Name()], seen[s.String()] = append(byName[s.Name()], s), true
	}
	for _, name := range names {
		labels := labelNames(byName[name])
		if err := w.count(1 + len(labels)); err != nil {
			return err
		}
		if len(labels) > 0 {
			w.metricTable(byName[name], labels)
			continue
		}
		f := &Field{Type: Number, Format: protocols.Metric, Paths: []string{selector(name)}, steps: path{{name: name}},
			samples: map[int]value.Value{0: byName[name][0].Value()}}
		f.Name, f.Label = w.name(nil, split(name))
		w.Fields = append(w.Fields, f)
	}
	return nil
}

// selector quotes a name that PromQL would take for something else, such as a.b or inf.
func selector(name string) string {
	if _, err := document.CompileMetricSelector(name); err != nil || !identifier.MatchString(strings.ReplaceAll(name, ":", "_")) {
		return fmt.Sprintf("{__name__=%q}", name)
	}
	return name
}

// labelNames puts a bucket's bound last, so that the keys of one histogram sort together.
func labelNames(series []document.Series) []string {
	names := map[string]bool{}
	for _, s := range series {
		for name := range s.Labels() {
			names[name] = true
		}
	}
	sorted := slices.Sorted(maps.Keys(names))
	if i := slices.IndexFunc(sorted, func(name string) bool { return name == "le" || name == "quantile" }); i >= 0 {
		sorted = slices.Concat(sorted[:i], sorted[i+1:], sorted[i:i+1])
	}
	return sorted
}

// metricTable makes a metric's table. The table is optional, since exporters leave out a metric that has no series.
func (w *walker) metricTable(series []document.Series, labels []string) {
	words := split(series[0].Name())
	t := &Table{Path: selector(series[0].Name()), Optional: true, rows: make([]row, len(series))}
	t.Name, t.Label = w.name(nil, words)
	column := func(name string, kind Type, of func(document.Series) value.Value) *Field {
		f := &Field{Type: kind, Format: protocols.Metric, Paths: []string{"@" + name}, steps: path{{name: name}}, samples: map[int]value.Value{}}
		for i, s := range series {
			f.samples[i] = of(s)
		}
		t.Columns = append(t.Columns, f)
		return f
	}
	for _, name := range labels {
		if name == "value" || !isWritable(name) || strings.ContainsAny(name, "; ") {
			w.note("The label %.60q of %s has no column, since no path can name it.", name, t.Name)
			continue
		}
		f := column(name, Text, func(s document.Series) (v value.Value) {
			if text := s.Label(name); text != "" {
				v = value.Text(text)
			}
			return v
		})
		if slices.Contains(f.texts(), mask.Hidden) {
			f.Type = Secret
		}
	}
	t.key = slices.Clone(t.Columns)
	column("value", Number, document.Series.Value)
	t.keyByLabels(series, len(t.key) == len(labels))
	for _, f := range t.Columns {
		f.Name, f.Label = w.name(words, split(f.steps.lastName()))
	}
	w.Tables = append(w.Tables, t)
}

// keyByLabels joins the labels' values. Where those do not tell the series apart, the key is the whole selector.
func (t *Table) keyByLabels(series []document.Series, complete bool) {
	var paths []string
	for _, f := range t.key {
		paths = append(paths, f.Paths...)
		complete = complete && len(f.texts()) == len(series) && !f.isPadded()
	}
	format := protocols.Metric
	if !complete || !t.tryKey() {
		t.key, paths, format = nil, []string{`^(.*) \S*$`}, protocols.Regex
		for i, s := range series {
			t.rows[i].position = s.String()
		}
		t.tryKey()
	}
	t.putKeyFirst()
	t.Columns[0].Paths, t.Columns[0].Format = paths, format
}
