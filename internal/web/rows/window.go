package rows

import (
	"math/rand/v2"
	"slices"
)

// window returns the items that would be at offset to offset+limit after sorting, without sorting the others. It
// reorders items.
func window[T any](items []T, offset, limit int, compare func(a, b T) int) []T {
	offset = min(offset, len(items))
	splitAt(items, offset, compare)
	items = items[offset:]
	limit = min(limit, len(items))
	splitAt(items, limit, compare)
	slices.SortFunc(items[:limit], compare)
	return items[:limit]
}

// splitAt moves the n least items to the front, by quickselect.
func splitAt[T any](items []T, n int, compare func(a, b T) int) {
	for 0 < n && n < len(items) {
		pivot := items[rand.IntN(len(items))]
		less, greater := 0, len(items) // items[less:greater] end up equal to the pivot
		for i := 0; i < greater; {
			switch order := compare(items[i], pivot); {
			case order < 0:
				items[i], items[less] = items[less], items[i]
				less, i = less+1, i+1
			case order > 0:
				greater--
				items[i], items[greater] = items[greater], items[i]
			default:
				i++
			}
		}
		if n <= less {
			items = items[:less]
		} else {
			items, n = items[greater:], n-greater
		}
	}
}
