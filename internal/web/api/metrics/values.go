package metrics

import (
	"bufio"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/web/rows"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// MediaType is that of Prometheus's text format.
const MediaType = "text/plain; version=0.0.4; charset=utf-8"

// Header is the text before the values.
const Header = "# HELP pollux_value A parameter's or a cell's numeric value, while it is not stale.\n# TYPE pollux_value gauge\n"

// sample is a value that was copied out of its element, so that no element waits for the scraper.
type sample struct {
	param *protocols.Param
	key   string
	value value.Value
}

// WriteValues writes the elements' numeric values, except stale ones, exception values and write parameters. It holds
// only one element's values at a time. client_golang would gather and sort those of the whole fleet.
func WriteValues(w io.Writer, elements iter.Seq[*fleet.Element]) error {
	out := bufio.NewWriterSize(w, 64<<10)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	label := func(text string) string { return escape.Replace(strings.ToValidUTF8(text, "\uFFFD")) }
	names := map[*protocols.Protocol]map[*protocols.Param]string{}
	line := []byte(Header)
	if _, err := out.Write(line); err != nil {
		return err
	}
	var samples []sample
	for e := range elements {
		if names[e.Protocol()] == nil {
			names[e.Protocol()] = namesOf(e.Protocol(), label)
		}
		start, named := `pollux_value{element="`+label(e.Name())+`",parameter="`, names[e.Protocol()]
		samples = appendSamples(samples[:0], e.Element)
		for _, s := range samples {
			line = append(append(line[:0], start...), named[s.param]...)
			if s.param.Table != nil {
				line = append(append(line, `",key="`...), label(s.key)...)
			}
			line = append(s.value.Append(append(line, `"} `...)), '\n')
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func exported(p *protocols.Param) bool { return p.Numeric && p.Type != protocols.Write }

// namesOf gives distinct names, since Prometheus refuses two samples with the same labels.
func namesOf(p *protocols.Protocol, label func(string) string) map[*protocols.Param]string {
	params := slices.DeleteFunc(slices.Clone(p.Params), func(p *protocols.Param) bool { return !exported(p) })
	names := make(map[*protocols.Param]string, len(params))
	for i, name := range rows.Names(params) {
		names[params[i]] = label(name)
	}
	return names
}

func appendSamples(samples []sample, e *engine.Element) []sample {
	for _, p := range e.Protocol().Params {
		if p.Array != nil {
			samples = appendCells(samples, e, p)
		} else if p.Table == nil && exported(p) {
			if r := e.Reading(p); r.Value.IsNumber() && !r.Stale && !p.IsException(r.Value) {
				samples = append(samples, sample{p, "", r.Value})
			}
		}
	}
	return samples
}

func appendCells(samples []sample, e *engine.Element, table *protocols.Param) []sample {
	if !slices.ContainsFunc(table.Array.Columns, exported) {
		return samples
	}
	e.ScanRows(table, 0, func(row engine.Row) bool {
		key := row.Key()
		for i, column := range table.Array.Columns {
			if !exported(column) {
				continue
			}
			if v := row.Value(i); v.IsNumber() && !row.Stale(i) && !column.IsException(v) {
				samples = append(samples, sample{column, key, v})
			}
		}
		return true
	})
	return samples
}
