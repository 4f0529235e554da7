package mask

// Place is where a text has a secret.
type Place struct {
	From, To int
	Name     string // what it stands under; empty for a copy of a known secret
}

// Find returns what Text would hide, in no order. Places may overlap.
func (m *Masker) Find(text string, names Names) (places []Place) {
	for _, s := range search(text, marksIn(text), maxNesting, func(text string, marks mark) []span {
		return append(fields(text, marks, names), m.find(text, marks)...)
	}) {
		places = append(places, Place{s.from, s.to, s.name})
	}
	return places
}
