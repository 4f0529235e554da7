package protocols

import (
	"fmt"
	"iter"
	"strconv"
)

// List holds the items of one kind with their tags, while a protocol loads.
type List[T any] struct {
	report     *Report
	kind       string
	items      []*T
	headers    []*Item // of the items
	nodes      []*Node
	byID       map[int]*T
	referenced map[*T]bool // some tag or attribute refers to it
}

// itemPointer is a pointer to anything that embeds Item.
type itemPointer[T any] interface {
	*T
	item() *Item
}

func (i *Item) item() *Item { return i }

// Declare makes an item for each tag, and reports ids that are repeated. T is any struct that embeds [Item], and only
// that is filled in. Messages call each item by the word kind.
func Declare[T any, P itemPointer[T]](r *Report, kind string, nodes []*Node) *List[T] {
	x := &List[T]{report: r, kind: kind, nodes: nodes, byID: make(map[int]*T, len(nodes)), referenced: make(map[*T]bool, len(nodes))}
	for i, n := range nodes {
		item := new(T)
		header := P(item).item()
		*header = r.newItem(n, i)
		x.items, x.headers = append(x.items, item), append(x.headers, header)
		if _, hasID := n.Attr("id").Int(); !hasID {
			continue
		}
		if first := x.byID[header.ID]; first != nil {
			r.Fail(n.Attr("id"), CodeDuplicateID, fmt.Sprintf("%s %d is already defined on line %d", kind, header.ID, P(first).item().Pos.Line),
				"give one of them another id")
		} else {
			x.byID[header.ID] = item
		}
	}
	return x
}

// newItem returns the id, name and position of a tag.
func (r *Report) newItem(n *Node, index int) Item {
	id, _ := n.Attr("id").Int()
	return Item{ID: id, Index: index, Name: n.Child("Name").Value() + n.Attr("name").Value(), Pos: r.position(n.At)}
}

// All yields each item with its tag, in file order.
func (x *List[T]) All() iter.Seq2[*T, *Node] {
	return func(yield func(*T, *Node) bool) {
		for i, item := range x.items {
			if !yield(item, x.nodes[i]) {
				return
			}
		}
	}
}

func (x *List[T]) each(fill func(*T, *Node)) {
	for item, n := range x.All() {
		fill(item, n)
	}
}

// Get returns the item with an id that is written at a tag or attribute. If there is none, it reports that and returns nil.
func (x *List[T]) Get(at *Node, id int) *T {
	item := x.byID[id]
	if item == nil {
		x.report.Fail(at, CodeUnknownID, fmt.Sprintf("%s refers to %s %d, which does not exist", at.Label(), x.kind, id),
			fmt.Sprintf("correct the id, or add that %s", x.kind))
		return nil
	}
	x.referenced[item] = true
	return item
}

// Find is Get for the id that is the text of n. It returns nil, and reports nothing, if n holds no id.
func (x *List[T]) Find(n *Node) *T {
	if id, ok := n.Int(); ok {
		return x.Get(n, id)
	}
	return nil
}

// FindAll returns the items whose ids n lists, without those that do not exist.
func (x *List[T]) FindAll(n *Node) (items []*T) {
	for _, id := range x.report.ids(n) {
		if item := x.Get(n, id); item != nil {
			items = append(items, item)
		}
	}
	return items
}

// ids returns the numbers that n lists.
func (r *Report) ids(n *Node) (ids []int) {
	for _, text := range n.Split(";,") {
		if id, err := strconv.Atoi(text); err == nil {
			ids = append(ids, id)
		} else {
			r.BadValue(n, text, "write whole numbers, with semicolons between them")
		}
	}
	return ids
}
