package document

import "strconv"

// jsonWalk follows a tree of paths. Of a repeated member, the last counts.
type jsonWalk struct {
	doc   *JSON
	found []int32 // for each path, 1 + its entry; 0 while it is missing, and -1 once it is given up
}

func (w *jsonWalk) record(slots []int, found int32) {
	for _, slot := range slots {
		w.found[slot] = found
	}
}

func (w *jsonWalk) visit(step *jsonStep, index int32) {
	w.record(step.slots, index+1)
	entries := w.doc.entries
	switch end := entries[index].next; {
	case entries[index].kind == Object && len(step.members.names) > 0:
		for i, guess := index+1, 0; i < end; i = entries[i].next {
			e := &entries[i]
			if step.lengths>>(uint32(e.keyEnd-e.key)%64)&1 == 0 && !e.keyEscaped {
				continue
			}
			if position := step.members.find(w.doc.key(e), guess); position >= 0 {
				if next := step.members.steps[position]; len(next.below) == len(next.slots) {
					w.record(next.slots, i+1) // all that visit would do, without the call
				} else {
					w.record(next.below, 0)
					w.visit(next, i)
				}
				guess = position + 1
			}
		}
	case entries[index].kind == Array:
		for i, item, sought := index+1, 0, step.sought; i < end && (item <= step.last || sought > 0); item++ {
			if next := step.items[item]; next != nil {
				w.visit(next, i)
			}
			for position, lookup := range step.lookups.steps {
				sought -= w.lookUp(step.lookups.names[position], lookup, JSONNode{w.doc, i})
			}
			i = entries[i].next
		}
	}
}

// lookUp visits an item with the steps that want what its member of that name holds, and counts them.
func (w *jsonWalk) lookUp(name string, lookup *jsonLookup, item JSONNode) (chosen int) {
	member, ok := item.member(name)
	if !ok {
		return 0
	}
	switch member.Kind() {
	case String, True, False:
		if position := lookup.byText.find(member.Text(), 0); position >= 0 && w.choose(lookup.byText.steps[position], item.index) {
			chosen++
		}
	case Number:
		number, _ := strconv.ParseFloat(member.Raw(), 64) // infinite when out of range
		for _, step := range lookup.byNumber[number] {
			if w.choose(step, item.index) {
				chosen++
			}
		}
	}
	return chosen
}

// choose visits the item that a lookup has found. No later item counts, even if this one lacks the rest of a path.
func (w *jsonWalk) choose(step *jsonStep, index int32) bool {
	if w.found[step.below[0]] != 0 {
		return false
	}
	w.visit(step, index)
	for _, slot := range step.below {
		if w.found[slot] == 0 {
			w.found[slot] = -1
		}
	}
	return true
}

// member returns an object's last member of that name.
func (n JSONNode) member(name string) (found JSONNode, ok bool) {
	if n.Kind() == Object {
		for member := range n.Children() {
			if member.Key() == name {
				found, ok = member, true
			}
		}
	}
	return found, ok
}
