package mask

// Match is the part of a text that holds a secret.
type Match struct {
	From, To int
	Name     string // what it stands under; empty for a copy of a known secret
}

// Find returns what Text would hide, in no order. Matches may overlap.
func (m *Masker) Find(text string, names Names) (matches []Match) {
	for _, s := range search(text, marksIn(text), maxNesting, func(text string, marks mark) []span {
		return append(fields(text, marks, names), m.find(text, marks)...)
	}) {
		matches = append(matches, Match{s.from, s.to, s.name})
	}
	return matches
}
