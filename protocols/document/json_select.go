package document

import (
	"slices"
	"strconv"
	"sync"
)

// JSONSelection lists the paths that will be read from a document, so that the index of a long text can leave out the
// rest. Once a document has used it, it must not change, and is safe for concurrent use.
type JSONSelection struct {
	paths      [][]jsonPart
	unfiltered int
	needsRaw   bool // gjson reads some path from the text, where it would take the first of a repeated member

	once   sync.Once
	filter *jsonFilter
}

// Add selects paths that are read from the root.
func (s *JSONSelection) Add(paths *JSONPaths) {
	s.unfiltered = max(s.unfiltered, unfilteredNodes)
	s.addBelow(nil, paths)
}

// AddRows selects a list, the first most of its items or members, and paths that are read from those or from the list.
// A list that only gjson can find is no part of the document's index.
func (s *JSONSelection) AddRows(list *JSONPaths, most int, columns *JSONPaths) {
	s.Add(list)
	s.needsRaw = s.needsRaw || len(columns.others) > 0
	for _, parts := range list.plain {
		s.unfiltered = unfilteredNodesForRows
		row := append(slices.Clone(parts), jsonPart{rows: most})
		s.paths = append(s.paths, row)
		s.addBelow(row, columns)
		s.addBelow(parts, columns)
	}
}

func (s *JSONSelection) addBelow(start []jsonPart, paths *JSONPaths) {
	s.needsRaw = s.needsRaw || len(paths.others) > 0
	for _, parts := range paths.plain {
		s.paths = append(s.paths, slices.Concat(start, parts))
	}
}

func (s *JSONSelection) root() *jsonFilter {
	s.once.Do(func() { s.filter = newJSONFilter(s.paths) })
	return s.filter
}

// jsonFilter says which children of a container the index keeps. The zero value keeps none.
type jsonFilter struct {
	members branches[jsonFilter]
	items   int         // so many items are kept, since a path counts them
	rows    int         // and so many items or members
	lookups bool        // and any item that has something to keep
	each    *jsonFilter // for a child that is not among members
}

// keepNothing is never changed.
var keepNothing jsonFilter

func newJSONFilter(paths [][]jsonPart) *jsonFilter {
	f := &jsonFilter{each: &keepNothing}
	var each [][]jsonPart
	named := map[string][][]jsonPart{}
	for _, path := range paths {
		switch {
		case len(path) == 0:
		case path[0].rows > 0:
			f.rows, each = max(f.rows, path[0].rows), append(each, path[1:])
		case path[0].want != "":
			f.lookups, each = true, append(each, path[1:], []jsonPart{{name: path[0].name}})
		default:
			f.members.add(path[0].name)
			named[path[0].name] = append(named[path[0].name], path[1:])
		}
	}
	if len(each) > 0 {
		f.each = newJSONFilter(each)
	}
	for position, name := range f.members.names {
		f.members.steps[position] = newJSONFilter(slices.Concat(named[name], each))
		if index, err := strconv.Atoi(name); err == nil && isDigits(name) {
			f.items = max(f.items, min(index, maxText-1)+1)
		}
	}
	return f
}

// child returns the filter inside the child at an index, and whether the child is kept when nothing inside it is.
func (f *jsonFilter) child(d *JSON, e *jsonEntry, index int, isMember bool) (inside *jsonFilter, keep bool) {
	named := -1
	switch {
	case isMember && len(f.members.names) > 0:
		named = f.members.find(d.key(e), index)
	case !isMember && index < f.items:
		named, keep = f.members.find(strconv.Itoa(index), 0), true
	}
	switch {
	case named >= 0:
		return f.members.steps[named], true
	case index < f.rows || f.lookups:
		return f.each, keep || index < f.rows
	}
	return &keepNothing, keep
}
