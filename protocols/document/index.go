package document

import "fmt"

// MaxNodes is the most values or nodes that an index holds. That of a text over 32 MB holds one for each 8 bytes.
const MaxNodes = 4_000_000

const (
	maxKept     = 1 << 16      // the largest capacity that Reset keeps, in entries
	maxKeptText = 16 * maxKept // the bytes of a text that has about as many; a longer one is indexed by its selection
)

// Asking a selection about each node costs time, so an index takes this many nodes before it starts to filter. A table
// needs most of them anyway.
const unfilteredNodes, unfilteredNodesForRows = maxKept / 2, 1_000_000

func nodeLimit(text string) int { return max(MaxNodes, len(text)/8) }

func tooManyNodes(text string) string {
	return fmt.Sprintf("reading it takes more than %d nodes; ask the device for less, or use paths that name each step", nodeLimit(text))
}

// grow enlarges a full index, unless that has reached its limit. The size of a large one is estimated from the text up
// to offset, so that it is not copied again and again. If unfiltered lies on the way, growth pauses there.
func grow[T any](entries []T, text string, offset, unfiltered int) ([]T, bool) {
	size, limit := 2*len(entries)+1, nodeLimit(text)
	if len(entries) >= limit {
		return entries, false
	}
	if len(entries) < unfiltered {
		limit = unfiltered
	}
	if size > maxKept {
		expected := int(1.1 * float64(len(entries)) * float64(len(text)) / float64(offset+1))
		size = min(max(expected, len(entries)*3/2), 16*len(entries))
	}
	return append(make([]T, 0, min(size, limit)), entries...), true
}

// extend appends a zero entry to a buffer that has spare capacity.
func extend[T any](buffer []T) []T {
	buffer = buffer[:len(buffer)+1]
	buffer[len(buffer)-1] = *new(T) // in place: append would copy it from the stack, and stall on that
	return buffer
}

// Recycle empties a buffer for its next use, so that it refers to nothing. It drops one that a rare large document has grown.
func Recycle[T any](buffer []T) []T {
	if cap(buffer) > maxKept {
		return nil
	}
	clear(buffer)
	return buffer[:0]
}

// rewind is like Recycle, for entries without pointers, which need no clearing.
func rewind[T any](buffer []T) []T { return Recycle(buffer[:0]) }
