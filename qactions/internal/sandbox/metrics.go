package sandbox

import (
	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/document"
)

// parseMetrics returns the series of a Prometheus text: all, or those that a selector matches.
func (s *Sandbox) parseMetrics(c goja.FunctionCall) goja.Value {
	var d document.Metrics
	if !Absent(c.Argument(1)) {
		selector, err := document.CompileMetricSelector(s.text(c.Argument(1), "a selector"))
		if err != nil {
			panic(s.Error("SyntaxError", "invalid selector: "+err.Error()))
		}
		d.Selection = &document.MetricSelection{}
		d.Selection.Add(selector)
	}
	if err := d.Parse(s.text(c.Argument(0), "Prometheus text")); err != nil {
		panic(s.Error("SyntaxError", err.Error()))
	}
	all := make([]any, len(d.All()))
	for i, series := range d.All() {
		labels := s.VM.NewObject()
		for name, text := range series.Labels() {
			Define(labels, name, s.fromText(text))
		}
		sample := goja.Null()
		if v := series.Value(); v.IsNumber() {
			sample = s.VM.ToValue(v.Float64())
		}
		all[i] = s.json.object(append(s.json.reserve(3),
			member{key: "name", value: s.fromText(series.Name())}, member{key: "labels", value: labels}, member{key: "value", value: sample}))
	}
	return s.VM.NewArray(all...)
}
