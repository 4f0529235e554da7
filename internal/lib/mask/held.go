package mask

import (
	"maps"
	"slices"
	"strings"
)

// heldSecrets are the current values of secret parameters and cells. There can be one for each row of a large table,
// so a change must not cost the patterns of all the others. New ones go in a set of their own, and sets of about
// one size are merged, which keeps their number logarithmic.
type heldSecrets struct {
	holders  map[string]int // how many parameters and cells hold each secret
	sets     []*patternSet  // largest first
	added    []string       // secrets that are not yet in sets
	released int            // how many secrets in sets are no longer held
}

func (h *heldSecrets) hold(secret string) {
	if h.holders == nil {
		h.holders = map[string]int{}
	}
	secret = strings.Clone(secret)
	h.holders[secret]++
	if h.holders[secret] == 1 {
		h.added = append(h.added, secret)
	}
}

func (h *heldSecrets) release(secret string) {
	if h.holders[secret] > 1 {
		h.holders[secret]--
		return
	}
	delete(h.holders, secret)
	h.released++
	if h.released > len(h.holders) {
		h.sets, h.added, h.released = nil, slices.Collect(maps.Keys(h.holders)), 0
	}
}

// patternSets returns a slice that the caller may keep and append to.
func (h *heldSecrets) patternSets() []*patternSet {
	if len(h.added) > 0 {
		set := newPatternSet(h.added)
		for last := len(h.sets) - 1; last >= 0 && len(h.sets[last].patterns) <= 2*len(set.patterns); last-- {
			set, h.sets = sortPatterns(slices.Concat(h.sets[last].patterns, set.patterns)), slices.Delete(h.sets, last, last+1)
		}
		h.sets, h.added = append(h.sets, set), nil
	}
	return slices.Clone(h.sets)
}
