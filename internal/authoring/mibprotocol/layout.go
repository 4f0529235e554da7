package mibprotocol

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
)

const tableLimit = 3 // tables on one page

// layout gives each node of the MIB a page, with the scalars and the first few tables below that node.
type layout struct {
	omitted []string // the words that titles leave out at their start
	pages   []*page
	byNode  map[string]*page
	names   codegen.Names
}

type page struct {
	name         string
	firstOID     mib.OID
	rows, tables int
}

type position struct {
	Page        string
	Row, Column int
}

func newLayout(omitted []string) layout {
	return layout{omitted: omitted, byNode: map[string]*page{}, names: codegen.Names{}}
}

// Pages returns the names of the pages in the order of the MIB.
func (l *layout) Pages() (names []string) {
	for _, p := range slices.SortedStableFunc(slices.Values(l.pages), func(a, b *page) int { return slices.Compare(a.firstOID, b.firstOID) }) {
		names = append(names, p.name)
	}
	return names
}

// title returns the words of a node's name that tell users something.
func (l *layout) title(node string) string {
	kept := slices.DeleteFunc(words(node), func(word string) bool { return isOneOf(word, "mib objects object table") })
	return cmp.Or(strings.Join(kept[len(shared(kept, l.omitted)):], " "), "General")
}

func (l *layout) addPage(node string, firstOID mib.OID) *page {
	p := &page{name: l.names.Unique(l.title(node), " "), firstOID: firstOID}
	l.pages, l.byNode[node] = append(l.pages, p), p
	return p
}

// placeValues fills the page from its top, in one column or two.
func (p *page) placeValues(places []*position) {
	p.rows = codegen.PageHeight(len(places))
	for i, place := range places {
		*place = position{Page: p.name, Row: i % p.rows, Column: i / p.rows}
	}
}

// placeTable puts a table under the scalars beside it in the MIB, or else on a page of its own.
func (l *layout) placeTable(t *mib.Table) *position {
	p := l.byNode[t.Parent]
	if p == nil || p.tables == tableLimit {
		p = l.addPage(t.Name, t.OID)
	}
	p.tables++
	return &position{Page: p.name, Row: p.rows + p.tables - 1}
}
