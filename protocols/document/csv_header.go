package document

import (
	"slices"
	"strings"
)

// CSVSelection lists the columns that will be read. They help to find the header, and a long text keeps no others.
// Once a document has used it, it must not change, and is safe for concurrent use.
type CSVSelection struct {
	names   []string
	records int
}

// CSVColumns stands for some of a selection's names.
type CSVColumns struct{ first, last int }

// Add selects columns of the first so many records.
func (s *CSVSelection) Add(names []string, records int) CSVColumns {
	s.names, s.records = append(s.names, names...), max(s.records, records)
	return CSVColumns{len(s.names) - len(names), len(s.names)}
}

// csvHeader finds columns by name.
type csvHeader struct {
	names    []string
	fields   []string       // as the text has them, with a nameless last column
	exact    map[string]int // the maps are empty until find needs them
	folded   map[string]int
	narrowed bool
	selected []int // the index of each name in the selection
}

func (h *csvHeader) set(fields []string, selection *CSVSelection) {
	if len(fields) > 0 && !h.narrowed && slices.Equal(fields, h.fields) { // as from one poll to the next
		return
	}
	h.narrowed = false
	clear(h.exact)
	clear(h.folded)
	h.fields, h.names, h.selected = append(Recycle(h.fields), fields...), Recycle(h.names), h.selected[:0]
	for _, name := range fields {
		h.names = append(h.names, strings.TrimSpace(name))
	}
	if last := len(h.names) - 1; last >= 0 {
		h.names[0] = uncomment(h.names[0])
		if h.names[last] == "" {
			h.names = h.names[:last]
		}
	}
	if selection != nil {
		for _, name := range selection.names {
			h.selected = append(h.selected, h.find(name))
		}
	}
}

// uncomment removes the mark with which HAProxy and others start a header.
func uncomment(name string) string { return strings.TrimSpace(strings.TrimPrefix(name, "# ")) }

func (h *csvHeader) find(name string) int {
	if len(h.exact) == 0 {
		h.exact = h.index(h.exact, func(name string) string { return name })
	}
	if position, ok := h.exact[name]; ok {
		return position
	}
	if len(h.folded) == 0 {
		h.folded = h.index(h.folded, strings.ToLower)
	}
	if position, ok := h.folded[strings.ToLower(name)]; ok {
		return position
	}
	if len(h.names) > 0 && strings.EqualFold(h.names[0], uncomment(name)) {
		return 0
	}
	return MissingColumn
}

func (h *csvHeader) index(indexes map[string]int, key func(string) string) map[string]int {
	if indexes == nil {
		indexes = map[string]int{}
	}
	for position, name := range h.names {
		count := len(indexes)
		indexes[key(name)] = position
		if len(indexes) == count {
			indexes[key(name)] = RepeatedColumn
		}
	}
	return indexes
}

// lacking counts the selected names that no column has.
func (h *csvHeader) lacking() (count int) {
	for _, index := range h.selected {
		if index == MissingColumn {
			count++
		}
	}
	return count
}

// narrow returns the indexes of the selected columns, and renumbers them for records that have only those.
func (h *csvHeader) narrow() []int {
	columns := slices.DeleteFunc(append([]int{}, h.selected...), func(index int) bool { return index < 0 })
	slices.Sort(columns)
	columns = slices.Compact(columns)
	h.narrowed = true
	for i, index := range h.selected {
		if index >= 0 {
			h.selected[i], _ = slices.BinarySearch(columns, index)
		}
	}
	return columns
}

func (h *csvHeader) String() string { return strings.Join(h.names[:min(len(h.names), 200)], ",") }
