package document

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const exposition = "# HELP up It is\r\n# TYPE up gauge\r\n  up 1\r\n\r\n" + `heat{slot="a",note="x\"y"} 2.15e+01 1700000000000
heat{slot="b",} NaN
# TYPE wait histogram
wait_bucket{le="1"} 4
wait_bucket{le="+Inf"} 5
{"odd.name",k="v"} -3
# EOF`

func TestMetricSelectors(t *testing.T) {
	for text, want := range map[string]string{
		"up": "up{}=1", `heat{slot="a"}`: `heat{note="x\"y", slot="a"}=21.5`, `heat{note=""}`: `heat{slot="b"}=`, "absent": "",
		`wait_bucket{le="1"}`: `wait_bucket{le="1"}=4`, `{le=~".+",le!="1"}`: `wait_bucket{le="+Inf"}=5`, `{"odd.name"}`: `odd.name{k="v"}=-3`,
	} {
		selector, err := CompileMetricSelector(text)
		require.NoError(t, err, text)
		selected := Metrics{Selection: &MetricSelection{}}
		selected.Selection.Add(selector)
		for _, doc := range []*Metrics{{}, &selected} {
			require.NoError(t, doc.Parse(exposition))
			var got []string
			for _, s := range selector.FindAll(nil, doc) {
				got = append(got, fmt.Sprintf("%s=%s", s, s.Value()))
			}
			assert.Equal(t, want, strings.Join(got, " "), text)
		}
		assert.LessOrEqual(t, len(selected.All()), 1)
	}
	for _, text := range []string{"", "a{b=c}", "rate(a[1m])", "a{"} {
		_, err := CompileMetricSelector(text)
		assert.Error(t, err, text)
	}
}

func TestSeriesOutliveTheirText(t *testing.T) {
	var doc Metrics
	require.NoError(t, doc.Parse(`a{k="1"} 1`))
	first := doc.All()[0]
	require.NoError(t, doc.Parse(`b{j="2"} 2`))
	assert.Equal(t, "a", first.Name())
	assert.Equal(t, map[string]string{"k": "1"}, maps.Collect(first.Labels()))
}

func TestMetricsErrorsNameTheLine(t *testing.T) {
	for text, line := range map[string]int{"<html>": 1, "# c\nup 1\n\nheat{slot=\"a": 4, "up 1\nheat\nfan 2\n": 2, "up one": 1, `{"a":1}`: 1} {
		assert.ErrorContains(t, new(Metrics).Parse(text), fmt.Sprintf("invalid Prometheus text at line %d,", line), text)
	}
	assert.NoError(t, new(Metrics).Parse("# nothing yet\n"))
}

func FuzzMetrics(f *testing.F) {
	f.Add(exposition)
	f.Add("{} 1\na{b=\"\x00\"} 2")
	f.Fuzz(func(t *testing.T, text string) {
		var doc Metrics
		if err := doc.Parse(text); err != nil {
			require.ErrorAs(t, err, new(*SyntaxError))
		}
		require.LessOrEqual(t, len(doc.All()), strings.Count(text, "\n")+1)
	})
}
