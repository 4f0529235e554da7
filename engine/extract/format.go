package extract

import (
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

// format checks and compiles the paths of one language. Only paths that have passed check are compiled.
type format interface {
	check(path string, param *protocols.Param) ([]document.Doubt, error)
	remedy() string
	fields(paths []string) reader
	// table takes the table's own Extract, the paths of the columns, and of the key among those.
	table(own *protocols.Extract, columns, keys []string) rows
}

func formatOf(name protocols.Format) format {
	switch name {
	case protocols.JSON:
		return jsonFormat{}
	case protocols.XPath:
		return xmlFormat{}
	case protocols.CSV:
		return csvFormat{}
	}
	return regexFormat{}
}

// reader gives the values of a list of paths. Its state is in the source, so it is safe for concurrent use.
type reader interface {
	// read sets all of values: from the whole document, or for rows from one of those that find has counted.
	read(s *source, row int, values []value.Value) error
}

// rows reads the columns of a table.
type rows interface {
	reader
	// find selects the rows and counts them. It may stop once it has more than MaxRows.
	find(s *source) (int, error)
	text(s *source, row int) string
}

// source is a text with the documents that it has been parsed into, and the rows of the table being read.
type source struct {
	text string

	json parsed[document.JSON, *document.JSON]
	xml  parsed[document.XML, *document.XML]
	csv  parsed[document.CSV, *document.CSV]

	spareJSON document.JSON
	jsonRows  []document.JSONNode
	keyed     bool // jsonRows are an object's members
	xmlRows   []document.XMLNode
	csvPlaces []int
	csvRows   []int // the records that a where has selected
	textRows  []string
}

func (s *source) reset() {
	s.json.reset()
	s.xml.reset()
	s.csv.reset()
	s.spareJSON.Reset()
	s.text = ""
	s.jsonRows, s.xmlRows, s.textRows = document.Recycle(s.jsonRows), document.Recycle(s.xmlRows), document.Recycle(s.textRows)
}

// parsed is a document that is parsed when it is first needed.
type parsed[T any, P interface {
	*T
	Parse(text string) error
	Reset()
}] struct {
	doc  T
	done bool
	err  error
}

func (p *parsed[T, P]) of(text string) (P, error) {
	if !p.done {
		p.done, p.err = true, P(&p.doc).Parse(text)
	}
	return &p.doc, p.err
}

func (p *parsed[T, P]) reset() {
	if p.done {
		P(&p.doc).Reset()
		p.done, p.err = false, nil
	}
}
