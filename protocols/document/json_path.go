package document

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/protocols/value"
)

// JSONPaths reads several GJSON paths at once. Those that only name members and items share one pass over the index,
// and gjson reads the others from the text.
type JSONPaths struct {
	root   jsonStep
	plain  int // how many paths end in root's tree
	others []jsonQuery
}

type jsonStep struct {
	slots   []int // the paths that end here
	members branches[jsonStep]
	items   map[int]*jsonStep // those of members whose names can be indexes
	last    int               // the highest of these indexes
}

type jsonQuery struct {
	slot int
	path string
}

// NewJSONPaths compiles paths. GJSON gives any text a meaning; CheckJSONPath finds the mistakes.
func NewJSONPaths(paths ...string) *JSONPaths {
	p := &JSONPaths{}
	for slot, path := range paths {
		names, ok := plainJSONPath(path)
		if !ok {
			p.others = append(p.others, jsonQuery{slot, path})
			continue
		}
		step := &p.root
		for _, name := range names {
			step = step.add(name)
		}
		step.slots = append(step.slots, slot)
		p.plain++
	}
	return p
}

func (s *jsonStep) add(name string) *jsonStep {
	next := s.members.add(name)
	if isDigits(name) {
		if s.items == nil {
			s.items = map[int]*jsonStep{}
		}
		index, _ := strconv.Atoi(name) // plainJSONPath has tried it
		s.items[index], s.last = next, max(s.last, index)
	}
	return next
}

// Read puts the Value at each path, counted from n, in its place in values. A path that finds nothing gives empty.
func (p *JSONPaths) Read(n JSONNode, values []value.Value) {
	clear(values)
	d := n.doc
	d.found = append(d.found[:0], make([]int32, len(values))...)
	p.walk(n, d.found)
	for slot, found := range d.found {
		if found != 0 {
			values[slot] = JSONNode{d, found - 1}.Value()
		}
	}
	for _, query := range p.others {
		values[query.slot] = resultValue(gjson.Get(n.Raw(), query.path))
	}
}

// Find returns the value at the first path. One that gjson has to put together is parsed into spare.
func (p *JSONPaths) Find(n JSONNode, spare *JSON) (found JSONNode, ok bool, err error) {
	if len(p.others) == 0 {
		var slots [1]int32
		p.walk(n, slots[:])
		return JSONNode{n.doc, slots[0] - 1}, slots[0] != 0, nil
	}
	result := gjson.Get(n.Raw(), p.others[0].path)
	if !result.Exists() {
		return JSONNode{}, false, nil
	}
	return spare.Root(), true, spare.Parse(result.Raw)
}

func (p *JSONPaths) walk(n JSONNode, found []int32) {
	w := jsonWalk{n.doc, found, p.plain}
	w.visit(&p.root, n.index)
}

func resultValue(result gjson.Result) value.Value {
	switch result.Type {
	case gjson.Null:
		return value.Value{}
	case gjson.Number:
		return numberValue(result.Raw)
	case gjson.String:
		return value.Text(result.Str)
	}
	return value.Text(strings.TrimSpace(result.Raw))
}

// jsonWalk follows a tree of paths. As in gjson, the first value that a whole path leads to wins.
type jsonWalk struct {
	doc     *JSON
	found   []int32 // for each path, 1 + its entry
	missing int
}

func (w *jsonWalk) visit(step *jsonStep, index int32) {
	for _, slot := range step.slots {
		if w.found[slot] == 0 {
			w.found[slot] = index + 1
			w.missing--
		}
	}
	if len(step.members.names) == 0 {
		return
	}
	entries := w.doc.entries
	switch end := entries[index].next; entries[index].kind {
	case Object:
		for i, guess := index+1, 0; i < end && w.missing > 0; i = entries[i].next {
			if place := step.members.find(w.doc.key(&entries[i]), guess); place >= 0 {
				w.visit(step.members.steps[place], i)
				guess = place + 1
			}
		}
	case Array:
		for i, item := index+1, 0; i < end && item <= step.last; i, item = entries[i].next, item+1 {
			if next := step.items[item]; next != nil {
				w.visit(next, i)
			}
		}
	}
}

// plainJSONPath returns the names in a path that gjson can only read as members and items.
func plainJSONPath(path string) (names []string, ok bool) {
	if path == "@this" {
		return nil, true
	}
	path = strings.TrimPrefix(path, "@this.")
	if strings.ContainsAny(path, "|*?#[{!") || strings.Contains(path, `\.@`) {
		return nil, false
	}
	parts, err := splitJSONPath(path)
	for _, part := range parts {
		name := unescapeJSONPath(part)
		if _, known := modifier(part); known || name == "" {
			return nil, false
		}
		if index, _ := strconv.Atoi(name); isDigits(name) && strconv.Itoa(index) != part {
			return nil, false // as an index it is another name's, or none
		}
		names = append(names, name)
	}
	return names, err == nil
}

func unescapeJSONPath(part string) string {
	var name []byte
	for i := 0; i < len(part); i++ {
		if part[i] == '\\' {
			i++
		}
		name = append(name, part[i:min(i+1, len(part))]...)
	}
	return string(name)
}

func isDigits(s string) bool { return s != "" && skipDigits(s, 0) == len(s) }
