package sandbox

// arenaBlock is how many values an arena allocates at once. A table of 100 rows and 10 columns fits in one block.
const arenaBlock = 2048

// arena allocates small values in blocks, and reuses its latest block after release. The zero value is ready.
type arena[T any] struct{ block []T }

// add returns a pointer to a copy of v, which is valid until release.
func (a *arena[T]) add(v T) *T {
	if len(a.block) == cap(a.block) {
		a.block = make([]T, 0, arenaBlock)
	}
	a.block = append(a.block, v)
	return &a.block[len(a.block)-1]
}

// release is called when the outermost run has ended, so that no script can reach the values any more.
func (a *arena[T]) release() {
	clear(a.block)
	a.block = a.block[:0]
}
