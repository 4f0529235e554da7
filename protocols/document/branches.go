package document

// maxScanned is the number of names up to which comparing each beats hashing.
const maxScanned = 12

// branches holds, by name, the steps that follow one step in a tree of paths.
type branches[T any] struct {
	names  []string
	steps  []*T
	places map[string]int
}

// add returns the step of that name, which it makes when there is none.
func (b *branches[T]) add(name string) *T {
	place, ok := b.places[name]
	if !ok {
		if b.places == nil {
			b.places = map[string]int{}
		}
		place = len(b.names)
		b.places[name] = place
		b.names, b.steps = append(b.names, name), append(b.steps, new(T))
	}
	return b.steps[place]
}

// find returns the place of a name, or -1. It tries guess first: protocols mostly list fields in the device's order.
func (b *branches[T]) find(name string, guess int) int {
	if uint(guess) < uint(len(b.names)) && b.names[guess] == name {
		return guess
	}
	if len(b.names) > maxScanned {
		if place, ok := b.places[name]; ok {
			return place
		}
		return -1
	}
	for place, known := range b.names {
		if known == name {
			return place
		}
	}
	return -1
}
