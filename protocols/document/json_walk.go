package document

import "strconv"

// jsonWalk follows a tree of paths. As in gjson, the first value that a whole path leads to wins.
type jsonWalk struct {
	doc     *JSON
	found   []int32 // for each path, 1 + its entry; 0 while it is missing, and -1 once it is given up
	missing int
}

func (w *jsonWalk) settle(slots []int, found int32) {
	for _, slot := range slots {
		if w.found[slot] == 0 {
			w.found[slot] = found
			w.missing--
		}
	}
}

func (w *jsonWalk) visit(step *jsonStep, index int32) {
	w.settle(step.slots, index+1)
	entries := w.doc.entries
	switch end := entries[index].next; {
	case entries[index].kind == Object && len(step.members.names) > 0:
		for i, guess := index+1, 0; i < end && w.missing > 0; i = entries[i].next {
			if place := step.members.find(w.doc.key(&entries[i]), guess); place >= 0 {
				if next := step.members.steps[place]; entries[i].kind < Array {
					w.settle(next.slots, i+1) // all that visit would do, without the call
				} else {
					w.visit(next, i)
				}
				guess = place + 1
			}
		}
	case entries[index].kind == Array:
		for i, item := index+1, 0; i < end && w.missing > 0 && (item <= step.last || len(step.lookups.names) > 0); item++ {
			if next := step.items[item]; next != nil {
				w.visit(next, i)
			}
			for place, lookup := range step.lookups.steps {
				w.lookUp(step.lookups.names[place], lookup, JSONNode{w.doc, i})
			}
			i = entries[i].next
		}
	}
}

// lookUp visits an item with the steps that want what its member of that name holds.
func (w *jsonWalk) lookUp(name string, lookup *jsonLookup, item JSONNode) {
	if item.Kind() != Object {
		return
	}
	for member := range item.Children() {
		if member.Key() != name {
			continue
		}
		switch member.Kind() {
		case String, True, False:
			if place := lookup.byText.find(member.Text(), 0); place >= 0 {
				w.choose(lookup.byText.steps[place], item.index)
			}
		case Number:
			number, _ := strconv.ParseFloat(member.Raw(), 64) // infinite when out of range
			for _, step := range lookup.byNumber[number] {
				w.choose(step, item.index)
			}
		}
		return
	}
}

// choose visits the item that a lookup has found. No later item counts, even if this one lacks the rest of a path.
func (w *jsonWalk) choose(step *jsonStep, index int32) {
	if w.found[step.below[0]] == 0 {
		w.visit(step, index)
		w.settle(step.below, -1)
	}
}
