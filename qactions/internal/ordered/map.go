// Package ordered provides a map that remembers the order in which its keys were added.
package ordered

import "slices"

// Map maps text to text. The zero value is empty.
type Map struct {
	places  map[string]int
	entries []entry
}

type entry struct {
	key, text string
	deleted   bool
}

// Len returns the number of keys.
func (m *Map) Len() int { return len(m.places) }

// Get returns the text of key.
func (m *Map) Get(key string) (string, bool) {
	if i, ok := m.places[key]; ok {
		return m.entries[i].text, true
	}
	return "", false
}

// Set stores the text of key. A new key goes last.
func (m *Map) Set(key, text string) {
	if i, ok := m.places[key]; ok {
		m.entries[i].text = text
		return
	}
	if m.places == nil {
		m.places = map[string]int{}
	}
	m.places[key] = len(m.entries)
	m.entries = append(m.entries, entry{key: key, text: text})
}

// Delete removes key.
func (m *Map) Delete(key string) {
	i, ok := m.places[key]
	if !ok {
		return
	}
	delete(m.places, key)
	m.entries[i] = entry{deleted: true}
	if len(m.entries) > 2*len(m.places) {
		m.entries = slices.DeleteFunc(m.entries, func(e entry) bool { return e.deleted })
		for i, e := range m.entries {
			m.places[e.key] = i
		}
	}
}

// All yields the keys and their texts in order.
func (m *Map) All(yield func(key, text string) bool) {
	for _, e := range m.entries {
		if !e.deleted && !yield(e.key, e.text) {
			return
		}
	}
}
