package survey

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
)

func joinSteps(p path, separator string) string {
	parts := make([]string, len(p))
	for i, s := range p {
		parts[i] = s.path
	}
	return strings.Join(parts, separator)
}

// pathFromRow writes a path in the format's language. In CSV, HTML and lines of text it has one step.
func (w *walker) pathFromRow(p path) string {
	switch w.Format {
	case protocols.JSON:
		return jsonPath(p)
	case protocols.XPath:
		return xmlPath(p)
	}
	return joinSteps(p, "")
}

func (w *walker) pathFromRoot(p path) string {
	if w.Format == protocols.XPath {
		return "/" + xmlPath(p)
	} else if w.Lines {
		return ".." + jsonPath(p)
	}
	return w.pathFromRow(p)
}

// locate gives a table its paths, or a script where Extract cannot make its key: GJSON does not lead from a row to
// the one that holds it, and CSV has no name for a row's position.
func (w *walker) locate(t *Table) {
	if w.Format == protocols.JSON && t.outer != nil || w.Format == protocols.CSV && t.key == nil {
		w.fillByScript(t)
		return
	}
	t.Columns[0].Format = w.Format
	t.Path = w.pathFromRoot(t.steps)
	switch {
	case w.Format == protocols.CSV:
		t.Path = "rows"
	case t.outer != nil:
		t.Path = t.outer.Path + "/" + xmlPath(t.steps)
	}
	t.Columns[0].Paths = w.keyPaths(t, "")
	for _, column := range t.Columns[1:] {
		column.Paths = []string{w.pathFromRow(column.steps)}
	}
}

// fillByScript has the script hand its rows to Extracts where a column needs them, since a script's set reads only plain numbers.
func (w *walker) fillByScript(t *Table) {
	if slices.ContainsFunc(t.Columns, func(f *Field) bool { return f.written && f.Type == Number }) {
		t.Source, _ = w.name(nil, append(split(t.Name), "rows"))
		t.Path = "@this"
	}
	for _, column := range t.Columns {
		if t.Source == "" {
			column.Padded = false
		} else {
			column.Format, column.Paths = protocols.JSON, []string{jsonStep(column.Name).path}
		}
	}
	t.Script = t.script()
}

// keyPaths returns the parts of a table's key. In XML, up leads to its row from that of a table inside it.
func (w *walker) keyPaths(t *Table, up string) (paths []string) {
	if t.outer != nil {
		paths = w.keyPaths(t.outer, up+strings.Repeat("../", len(t.steps)))
	}
	for _, f := range t.key {
		paths = append(paths, up+w.pathFromRow(f.steps))
	}
	switch {
	case t.key != nil:
		return paths
	case w.Format == protocols.HTML:
		return []string{rowPosition}
	case w.Format == protocols.XPath:
		return append(paths, "count("+up+"preceding-sibling::"+t.steps[len(t.steps)-1].path+") + 1")
	}
	return append(paths, "@key")
}

// chain returns the tables from the outermost to t.
func (t *Table) chain() (tables []*Table) {
	for ; t != nil; t = t.outer {
		tables = append(tables, t)
	}
	slices.Reverse(tables)
	return tables
}
