package extract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// locator is a reader that can find its path in a document that has no value or no rows there.
type locator interface {
	locates(s *source) bool
}

// FoundAny reports whether some Extract has found its path in the document. A null is found, and so is an empty list.
func (r *Result) FoundAny() bool {
	if slices.ContainsFunc(r.Fields, func(f Field) bool { return !f.Value.IsEmpty() }) ||
		slices.ContainsFunc(r.Tables, func(t Table) bool { return len(t.Cells) > 0 }) {
		return true
	}
	locates := func(from reader) bool {
		l, ok := from.(locator)
		return ok && l.locates(&r.source)
	}
	return slices.ContainsFunc(r.plan.groups, func(g group) bool { return locates(g.reader) }) ||
		slices.ContainsFunc(r.plan.tables, func(t table) bool { return locates(t.rows) })
}

// RequireAny makes every Extract of a document in which none has found its path fail, unless all are optional.
func (r *Result) RequireAny(isOptional func(*protocols.Param) bool) {
	var required []*protocols.Param
	var err error // one that is there already says more
	note := func(p *protocols.Param, own error) {
		if !isOptional(p) {
			required = append(required, p)
		}
		if err == nil {
			err = own
		}
	}
	for _, f := range r.Fields {
		note(f.Param, f.Err)
	}
	for _, t := range r.Tables {
		note(t.Param, t.Err)
	}
	if len(required) == 0 {
		return
	}
	if err == nil {
		err = fmt.Errorf(`the reply has nothing that an Extract looks for, such as "%s" for %s; if that is no fault, add optional="true"`,
			value.Shorten(required[0].Extract.Paths[0], 80), required[0].Name)
	}
	for i := range r.Fields {
		r.Fields[i].Err = err
	}
	for i := range r.Tables {
		r.Tables[i].Err = err
	}
}

func (f jsonFields) locates(s *source) bool { return locatesJSON(f.paths, s) }

func (t *jsonTable) locates(s *source) bool { return locatesJSON(t.rows, s) }

func locatesJSON(paths jsonPaths, s *source) bool {
	doc, err := paths.document(s)
	return err == nil && paths.FindsAny(doc.Root())
}

// locates takes the element that would hold the rows for an empty list.
func (t *xmlTable) locates(s *source) bool {
	doc, err := t.format.document(s)
	return err == nil && t.rows.FindsParent(doc.Root())
}

func (f csvFields) locates(s *source) bool { return f.table.locates(s) }

func (t csvTable) locates(s *source) bool {
	doc, err := s.csv.of(s.text)
	return err == nil && slices.ContainsFunc(t.names, func(name string) bool { return doc.Column(name) >= 0 })
}

func (ps patterns) locates(s *source) bool {
	lines := lineFeeds(s.text)
	return slices.ContainsFunc(ps, func(p pattern) bool { return p.MatchString(p.subject(s.text, lines)) })
}

// locates takes a blank text for an empty list.
func (t regexTable) locates(s *source) bool {
	return strings.TrimSpace(s.text) == "" || patterns{t.rows}.locates(s)
}
