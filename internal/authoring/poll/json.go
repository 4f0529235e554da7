package poll

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/protocols/value"
)

// writeJSON streams the result, with long text in full. Encoding it in one call would take many times its size in
// memory.
func (r *Result) writeJSON(to io.Writer) error {
	w := &jsonWriter{out: bufio.NewWriter(to)}
	tables := map[string]Table{}
	for _, table := range r.values.Tables {
		tables[nameOf(table.Param)] = table
	}
	names := slices.Sorted(maps.Keys(tables))
	members := []string{"parameters", "tables", "errors"}
	if len(r.Warnings) > 0 {
		members = append(members, "warnings")
	}
	w.object(members, func(member string) {
		switch member {
		case "parameters":
			w.readings(r.values.Scalars)
		case "tables":
			w.object(names, func(name string) {
				rows := tables[name].Rows
				w.items("[]", len(rows), func(i int) { w.readings(rows[i]) })
			})
		case "errors":
			w.encodeWhole(r.Errors)
		default:
			w.encodeWhole(r.Warnings)
		}
	})
	w.write("\n")
	return errors.Join(w.err, w.out.Flush())
}

// jsonWriter writes what terminal.WriteIndentedJSON would.
type jsonWriter struct {
	out     *bufio.Writer
	indent  string
	scratch bytes.Buffer
	err     error
}

func (w *jsonWriter) write(text string) { _, _ = w.out.WriteString(text) } // Flush reports a failure

func (w *jsonWriter) encode(content any) string {
	w.scratch.Reset()
	if w.err == nil {
		w.err = terminal.WriteIndentedJSON(&w.scratch, content)
	}
	return strings.TrimSuffix(w.scratch.String(), "\n")
}

func (w *jsonWriter) encodeWhole(content any) {
	w.write(strings.ReplaceAll(w.encode(content), "\n", "\n"+w.indent))
}

func (w *jsonWriter) items(brackets string, count int, item func(int)) {
	outer, before := w.indent, "\n"
	w.indent += "  "
	w.write(brackets[:1])
	for i := range count {
		w.write(before + w.indent)
		item(i)
		before = ",\n"
	}
	w.indent = outer
	if count > 0 {
		w.write("\n" + outer)
	}
	w.write(brackets[1:])
}

func (w *jsonWriter) object(names []string, member func(name string)) {
	w.items("{}", len(names), func(i int) {
		w.write(w.encode(names[i]) + ": ")
		member(names[i])
	})
}

func (w *jsonWriter) readings(readings []engine.Reading) {
	values := byName(readings)
	if !slices.ContainsFunc(readings, func(r engine.Reading) bool { return isLong(r.Value) }) {
		w.encodeWhole(values)
		return
	}
	w.object(slices.Sorted(maps.Keys(values)), func(name string) {
		if v := values[name]; isLong(v) {
			w.text(v.String())
		} else {
			w.encodeWhole(v)
		}
	})
}

func (w *jsonWriter) text(text string) {
	w.write(`"`)
	for text != "" {
		piece := prefixOf(text, engine.ShortText)
		w.write(strings.TrimSuffix(strings.TrimPrefix(w.encode(piece), `"`), `"`))
		text = text[len(piece):]
	}
	w.write(`"`)
}

func isLong(v value.Value) bool {
	return v.Kind() == value.KindText && len(v.String()) > engine.ShortText
}
