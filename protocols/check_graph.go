package protocols

import (
	"fmt"
	"strings"
)

// graph says which items run or trigger which others.
type graph map[*Item][]*Item

// link adds an edge to each item that is not nil.
func link[T any, P itemPointer[T]](g graph, from *Item, to ...*T) {
	for _, item := range to {
		if item != nil {
			g[from] = append(g[from], P(item).item())
		}
	}
}

func (g graph) linkEffects(from *Item, effects ...Effect) {
	for _, effect := range effects {
		link(g, from, effect.Action)
		link(g, from, effect.Trigger)
	}
}

// reach adds an item, and all that it leads to, to a set.
func (g graph) reach(from *Item, reached map[*Item]bool) {
	for pending := []*Item{from}; len(pending) > 0; pending = pending[1:] {
		if item := pending[0]; !reached[item] {
			reached[item] = true
			pending = append(pending, g[item]...)
		}
	}
}

// loops calls found with loops that the items under from are in. No two of them start at the same item, and a loop's
// slice is only valid during the call.
func (g graph) loops(from *Item, found func(loop []*Item)) {
	const done = -1
	var path []*Item
	depth := map[*Item]int{} // for an item on the path, its index there
	var visit func(*Item)
	visit = func(item *Item) {
		if at, seen := depth[item]; seen {
			if at != done {
				depth[item] = done
				found(path[at:])
			}
			return
		}
		depth[item], path = len(path), append(path, item)
		for _, next := range g[item] {
			visit(next)
		}
		depth[item], path = done, path[:len(path)-1]
	}
	visit(from)
}

// has reports whether an item is of this kind.
func (x *List[T]) has(item *Item) bool {
	return item.Index < len(x.headers) && x.headers[item.Index] == item
}

// describeLoop names the start of a loop's items, and its first again.
func describeLoop(loop []*Item, kindOf func(*Item) string) string {
	const most = 8
	var names []string
	for _, item := range loop[:min(len(loop), most)] {
		names = append(names, fmt.Sprint(kindOf(item), " ", item.ID))
	}
	if len(loop) > most {
		names = append(names, "…")
	}
	return strings.Join(append(names, names[0]), " > ")
}
