package extract

import (
	"errors"
	"fmt"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

type xmlFormat struct{}

// check also tries the path on a small document, which shows a wrong argument and a table's path that selects no nodes.
func (xmlFormat) check(path string, param *protocols.Param) ([]document.Doubt, error) {
	compiled, err := document.CompileXPath(path)
	if err != nil || compiled.IsPlain() {
		return nil, err
	}
	var sample document.XML
	if err := sample.Parse("<sample/>"); err != nil {
		return nil, err
	}
	if param.Array != nil {
		_, err = compiled.FindAll(nil, sample.Root())
	} else {
		_, err = compiled.Value(sample.Root())
	}
	return nil, errors.Unwrap(err) // the finding names the path itself
}

func (xmlFormat) remedy() string {
	return "write an XPath 1.0 expression, such as /device/port[@id='1']/name"
}

func (xmlFormat) fields(paths []string) reader { return xmlFields{compileXPaths(paths)} }

func (xmlFormat) table(own *protocols.Extract, columns, _ []string) rows {
	path := own.Paths[0]
	return &xmlTable{checkedXPath(path), compileXPaths(columns)}
}

func checkedXPath(path string) *document.XPath {
	compiled, _ := document.CompileXPath(path) // check has compiled it
	return compiled
}

func compileXPaths(paths []string) *document.XPaths {
	compiled := make([]*document.XPath, len(paths))
	for i, path := range paths {
		compiled[i] = checkedXPath(path)
	}
	return document.NewXPaths(compiled...)
}

// mayFail reports whether an Extract can fail on a document that parses. It is then read alone, so that others do not fail with it.
func mayFail(e *protocols.Extract) bool {
	for _, path := range e.Paths {
		if e.Format == protocols.XPath && !checkedXPath(path).IsPlain() {
			return true
		}
	}
	return false
}

type xmlFields struct{ paths *document.XPaths }

func (f xmlFields) read(s *source, _ int, values []value.Value) error {
	doc, err := s.xml.of(s.text)
	if err != nil {
		return err
	}
	return f.paths.Read(doc.Root(), values)
}

type xmlTable struct {
	rows    *document.XPath
	columns *document.XPaths
}

func (t *xmlTable) find(s *source) (int, error) {
	doc, err := s.xml.of(s.text)
	if err != nil {
		return 0, err
	}
	// A sign-in page or an error report can be well-formed, but it is no list without rows.
	if root := t.rows.RootName(); root != "" && root != doc.RootName() {
		return 0, fmt.Errorf("the document's root element is <%.64s>, not <%s>", doc.RootName(), root)
	}
	s.xmlRows, err = t.rows.FindAll(s.xmlRows[:0], doc.Root())
	return len(s.xmlRows), err
}

func (t *xmlTable) read(s *source, row int, values []value.Value) error {
	return t.columns.Read(s.xmlRows[row], values)
}

func (*xmlTable) text(s *source, row int) string { return s.xmlRows[row].Text() }
