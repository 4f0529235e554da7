package extract

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

// samplePath is the column's path for the value of its row's series. Any other names a label after the @.
const samplePath = "@value"

type metricFormat struct{}

func (metricFormat) check(path string, param *protocols.Param) ([]document.Warning, error) {
	switch ofRow := strings.HasPrefix(path, "@"); {
	case !readsRow(param) && ofRow:
		return nil, errors.New("only a column has a row to read from")
	case !readsRow(param):
		_, err := document.CompileMetricSelector(path)
		return nil, err
	case !ofRow || path == "@":
		return nil, errors.New("a column reads the series that is its row")
	}
	return nil, nil
}

func (metricFormat) remedy() string {
	return `write a selector, such as metric='heat{slot="a"}', or in a column @value or @ and a label's name`
}

func selectMetric(path string, s *selections) *document.MetricSelector {
	selector, _ := document.CompileMetricSelector(path) // check has compiled it
	s.metrics.Add(selector)
	return selector
}

func (metricFormat) fields(b *batch, s *selections) reader {
	f := metricFields{paths: b.paths}
	for _, path := range b.paths {
		f.selectors = append(f.selectors, selectMetric(path, s))
	}
	return f
}

func (metricFormat) table(own *protocols.Extract, columns *batch, _ bool, s *selections) rows {
	return metricTable{selectMetric(own.Paths[0], s), columns.paths}
}

type metricFields struct {
	paths     []string
	selectors []*document.MetricSelector
}

func (f metricFields) read(s *source, _ int, values []value.Value) error {
	for slot, selector := range f.selectors {
		switch count, err := findSeries(s, selector); {
		case err != nil:
			return err
		case count > 1:
			return fmt.Errorf("%s matches %d series, such as %.200s and %.200s; name the labels of one, or read a table",
				f.paths[slot], count, s.series[0], s.series[1])
		case count == 1:
			values[slot] = s.series[0].Value()
		default:
			values[slot] = value.Value{}
		}
	}
	return nil
}

// locates takes a NaN for found.
func (f metricFields) locates(s *source) bool {
	for _, selector := range f.selectors {
		if count, _ := findSeries(s, selector); count > 0 {
			return true
		}
	}
	return false
}

func findSeries(s *source, selector *document.MetricSelector) (int, error) {
	doc, err := s.metrics.of(s.text)
	if err != nil {
		return 0, err
	}
	clear(s.series)
	s.series = selector.FindAll(s.series[:0], doc)
	return len(s.series), nil
}

type metricTable struct {
	rows    *document.MetricSelector
	columns []string
}

func (t metricTable) find(s *source) (int, error) { return findSeries(s, t.rows) }

// locates takes a metric with a type but no series for an empty list.
func (t metricTable) locates(s *source) bool { return t.rows.IsDeclared(s.text) }

func (t metricTable) read(s *source, row int, values []value.Value) error {
	for slot, path := range t.columns {
		if path == samplePath {
			values[slot] = s.series[row].Value()
		} else if label := s.series[row].Label(path[1:]); label != "" {
			values[slot] = value.Text(label)
		} else {
			values[slot] = value.Value{}
		}
	}
	return nil
}

func (metricTable) text(s *source, row int) string {
	return s.series[row].String() + " " + s.series[row].Value().String()
}
