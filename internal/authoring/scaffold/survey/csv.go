package survey

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

// parseCSV returns a list of records, or the record itself if there is only one and nothing identifies it.
func parseCSV(text string) (*node, error) {
	var doc document.CSV
	if err := doc.Parse(text); err != nil {
		return nil, fmt.Errorf("the reply does not start like JSON or XML, and is %w", err)
	}
	if err := checkCSV(&doc); err != nil {
		return nil, err
	}
	root := &node{kind: list}
	for i := range doc.Len() {
		root.children = append(root.children, csvRecord(&doc, doc.Record(i)))
	}
	if doc.Len() == 1 && !slices.ContainsFunc(doc.Header(), func(name string) bool { return keyRank(name) != noKey }) {
		return root.children[0], nil
	}
	return root, nil
}

func checkCSV(doc *document.CSV) error {
	header := doc.Header()
	switch {
	case len(header) < 2:
		return errors.New("the reply is not JSON, XML, HTML, Prometheus text, CSV, or lines of `name: value`")
	case doc.Len() == 0:
		return errors.New("as CSV, the reply has a header but no record to take the types from")
	case slices.ContainsFunc(header, numberText.MatchString):
		return errors.New("as CSV, the first line holds a number; that line must be the header")
	}
	return nil
}

func csvRecord(doc *document.CSV, fields []string) *node {
	n := &node{kind: record}
	for i, name := range doc.Header() {
		cell := &node{step: step{name: name}}
		if isWritable(name) && doc.Column(name) == i { // a repeated name cannot be read
			cell.path = name
		}
		if i < len(fields) && fields[i] != "" {
			cell.value = value.Text(fields[i])
		}
		n.children = append(n.children, cell)
	}
	return n
}
