package document

// maxScanned is the number of names up to which comparing each beats hashing.
const maxScanned = 12

// branches holds, by name, the steps that follow one step in a tree of paths.
type branches[T any] struct {
	names   []string
	steps   []*T
	indexes map[string]int
}

// add returns the step of that name, which it makes when there is none.
func (b *branches[T]) add(name string) *T {
	index, ok := b.indexes[name]
	if !ok {
		if b.indexes == nil {
			b.indexes = map[string]int{}
		}
		index = len(b.names)
		b.indexes[name] = index
		b.names, b.steps = append(b.names, name), append(b.steps, new(T))
	}
	return b.steps[index]
}

// find returns the index of a name, or -1. It tries guess first: protocols mostly list fields in the device's order.
func (b *branches[T]) find(name string, guess int) int {
	if uint(guess) < uint(len(b.names)) && b.names[guess] == name {
		return guess
	}
	if len(b.names) > maxScanned {
		if index, ok := b.indexes[name]; ok {
			return index
		}
		return -1
	}
	for index, known := range b.names {
		if known == name {
			return index
		}
	}
	return -1
}
