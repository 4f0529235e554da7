package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/pollux-engine/pollux/protocols/value"
)

// MaxSeries is the most series that may be read from one text.
const MaxSeries = 1_000_000

// Metrics is a text in Prometheus's exposition format.
type Metrics struct {
	Selection *MetricSelection // if it is set, only its series are kept

	series []Series
	buffer []byte
}

// Series is one line of samples.
type Series struct {
	name   string
	labels labels.Labels
	sample float64
}

// Name returns the metric's name.
func (s Series) Name() string { return s.name }

// Label returns a label's value. As in Prometheus, one that is not there is "".
func (s Series) Label(name string) string { return s.labels.Get(name) }

// Labels yields the labels' names and values in the order of the names, without the metric's name.
func (s Series) Labels() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		more := true
		s.labels.Range(func(l labels.Label) { more = more && (l.Name == model.MetricNameLabel || yield(l.Name, l.Value)) })
	}
}

// Value returns the sample, which is empty for NaN and the infinities.
func (s Series) Value() value.Value { return value.Float(s.sample) }

// String returns the name and labels as a selector.
func (s Series) String() string {
	return s.Name() + labels.NewBuilder(s.labels).Del(model.MetricNameLabel).Labels().String()
}

// Parse reads the samples, and passes over comments, types and timestamps. The error is a *SyntaxError.
func (d *Metrics) Parse(text string) error {
	d.Reset()
	// Given a histogram's type, the parser would respell le="1" as le="1.0", and no selector copied from the text would match.
	d.buffer = slices.Grow(d.buffer, len(text)+1)
	for _, line := range sampleLines(Trim(text)) {
		d.buffer = append(append(d.buffer, line...), '\n')
	}
	samples := textparse.NewPromParser(d.buffer, labels.NewSymbolTable(), false)
	for read := 0; len(d.buffer) > 0; read++ {
		switch _, err := samples.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return metricsError(Trim(text), read, "expected a name, perhaps {labels}, and a number")
		}
		d.add(samples)
		if len(d.series) > MaxSeries {
			return metricsError(Trim(text), read, fmt.Sprintf("more than %d series are read", MaxSeries))
		}
	}
	return nil
}

// sampleLines yields the lines that are neither blank nor comments, trimmed, with their numbers.
func sampleLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}

// metricsError returns an error for the line that follows the samples read so far. The parser's own errors have no
// position, and quote text of any length.
func metricsError(text string, read int, message string) error {
	for number, line := range sampleLines(text) {
		read--
		if read < 0 {
			return &SyntaxError{"Prometheus text", number, 1, fmt.Sprintf("%s, at %.*q", message, maxExcerpt, line)}
		}
	}
	return errorAt("Prometheus text", text, len(text), message)
}

func (d *Metrics) add(samples textparse.Parser) {
	written, _, sample := samples.Series()
	if d.Selection != nil && !d.Selection.mayMatch(written) {
		return
	}
	s := Series{sample: sample}
	samples.Labels(&s.labels)
	s.name = s.labels.Get(model.MetricNameLabel)
	if d.Selection == nil || d.Selection.matches(s) {
		d.series = append(d.series, s)
	}
}

// Reset releases the series, and also their buffer if that is large.
func (d *Metrics) Reset() {
	d.series, d.buffer = Recycle(d.series), d.buffer[:0]
	if cap(d.buffer) > maxKeptText {
		d.buffer = nil
	}
}

// All returns the series in the text's order.
func (d *Metrics) All() []Series { return d.series }

// MetricSelector is a selector of PromQL, such as heat{slot="a"}. It is safe for concurrent use.
type MetricSelector struct {
	name     string // "" unless it asks for one name
	matchers []*labels.Matcher
}

// CompileMetricSelector compiles a selector.
func CompileMetricSelector(text string) (*MetricSelector, error) {
	matchers, err := parser.NewParser(parser.Options{}).ParseMetricSelector(text)
	if err != nil {
		return nil, err
	}
	s := &MetricSelector{matchers: matchers}
	for _, m := range matchers {
		if m.Name == model.MetricNameLabel && m.Type == labels.MatchEqual {
			s.name = m.Value
		}
	}
	return s, nil
}

func (m *MetricSelector) matches(s Series) bool {
	return (m.name == "" || m.name == s.name) &&
		!slices.ContainsFunc(m.matchers, func(m *labels.Matcher) bool { return !m.Matches(s.labels.Get(m.Name)) })
}

// IsDeclared reports whether a text gives the type of the selector's metric, as some do for one without series.
func (m *MetricSelector) IsDeclared(text string) bool {
	return strings.Contains(text, "# TYPE "+m.name+" ")
}

// FindAll appends the series that match, in the text's order.
func (m *MetricSelector) FindAll(to []Series, d *Metrics) []Series {
	for _, s := range d.series {
		if m.matches(s) {
			to = append(to, s)
		}
	}
	return to
}

// MetricSelection lists the selectors that will be read from a text.
// Once a document has used it, it must not change, and is safe for concurrent use.
type MetricSelection struct {
	byName map[string][]*MetricSelector // "" has those that may match any name
}

// Add selects the series that match.
func (s *MetricSelection) Add(selector *MetricSelector) {
	if s.byName == nil {
		s.byName = map[string][]*MetricSelector{}
	}
	s.byName[selector.name] = append(s.byName[selector.name], selector)
}

// mayMatch judges a series by the name that its line starts with, which spares building the labels of most.
func (s *MetricSelection) mayMatch(written []byte) bool {
	name, _, _ := bytes.Cut(written, []byte("{"))
	return len(name) == 0 || s.byName[""] != nil || s.byName[string(bytes.TrimSpace(name))] != nil
}

func (s *MetricSelection) matches(series Series) bool {
	matches := func(m *MetricSelector) bool { return m.matches(series) }
	return slices.ContainsFunc(s.byName[series.Name()], matches) || slices.ContainsFunc(s.byName[""], matches)
}
