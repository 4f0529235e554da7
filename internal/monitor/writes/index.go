package writes

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// Each element keeps its last alwaysKept finished writes. All the elements of a process share room for maxShared
// more, so that one that is set all the time cannot push out the writes of the others.
const (
	alwaysKept = 10
	maxShared  = 20_000
)

// index holds the writes of the elements that run here.
type index struct {
	byID      map[string]*entry
	byElement map[string]*history // none for an element without writes
	shared    int                 // finished writes beyond alwaysKept
}

// history is one element's writes.
type history struct {
	entries  []*entry // oldest first
	finished int
}

func (h *history) shared() int { return max(h.finished-alwaysKept, 0) }

// position returns where an id is, or would be.
func (h *history) position(id string) int {
	at, _ := slices.BinarySearchFunc(h.entries, id, func(e *entry, id string) int { return strings.Compare(e.ID, id) })
	return at
}

func newIndex() index { return index{byID: map[string]*entry{}, byElement: map[string]*history{}} }

// add takes in a write. If it is final, finish must follow.
func (x *index) add(e *entry) {
	h := x.byElement[e.Element]
	if h == nil {
		h = &history{}
		x.byElement[e.Element] = h
	}
	h.entries, x.byID[e.ID] = slices.Insert(h.entries, h.position(e.ID), e), e
}

func (x *index) count(h *history, finished int) {
	x.shared -= h.shared()
	h.finished += finished
	x.shared += h.shared()
}

// finish counts a write that has become final.
func (x *index) finish(e *entry) { x.count(x.byElement[e.Element], +1) }

// prune frees a tenth of the shared room once that is full, starting with the elements that have the most writes. It
// returns the records that delete the removed writes.
func (x *index) prune() (deletions []store.Record) {
	if x.shared <= maxShared {
		return nil
	}
	limit := maxShared
	for x.sharedWithCap(limit) > maxShared*9/10 {
		limit = limit * 19 / 20
	}
	for _, h := range x.byElement {
		h.entries = slices.DeleteFunc(h.entries, func(e *entry) bool {
			if !e.Final || h.shared() <= limit || e.awaitsAlarm() {
				return false
			}
			x.count(h, -1)
			delete(x.byID, e.ID)
			deletions = append(deletions, e.deletion())
			return true
		})
	}
	return deletions
}

func (x *index) sharedWithCap(limit int) (total int) {
	for _, h := range x.byElement {
		total += min(h.shared(), limit)
	}
	return total
}

func (x *index) drop(element string) {
	if h := x.byElement[element]; h != nil {
		for _, e := range h.entries {
			delete(x.byID, e.ID)
		}
		x.shared -= h.shared()
		delete(x.byElement, element)
	}
}

// newest returns the last writes before an id, or with "" of all, newest first.
func (x *index) newest(wanted func(element string) bool, before string, limit int) (found []*entry) {
	oldest := "" // that can still be among them
	trim := func() {
		slices.SortFunc(found, func(a, b *entry) int { return strings.Compare(b.ID, a.ID) })
		if len(found) >= limit {
			found, oldest = found[:limit], found[limit-1].ID
		}
	}
	for element, h := range x.byElement {
		if !wanted(element) {
			continue
		}
		end := len(h.entries)
		if before != "" {
			end = h.position(before)
		}
		found = append(found, h.entries[min(max(end-limit, h.position(oldest)), end):end]...)
		if len(found) >= 2*limit {
			trim()
		}
	}
	trim()
	return found
}
