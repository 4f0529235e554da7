// Package ordered provides a map that remembers the order in which its keys were added.
package ordered

import "slices"

// Map maps text to text. The zero value is empty.
type Map struct {
	indexes map[string]int
	entries []entry
}

type entry struct {
	key, text string
	deleted   bool
}

// Len returns the number of keys.
func (m *Map) Len() int { return len(m.indexes) }

// Get returns the text of key.
func (m *Map) Get(key string) (string, bool) {
	if i, ok := m.indexes[key]; ok {
		return m.entries[i].text, true
	}
	return "", false
}

// Set stores the text of key. A new key goes last.
func (m *Map) Set(key, text string) {
	if i, ok := m.indexes[key]; ok {
		m.entries[i].text = text
		return
	}
	if m.indexes == nil {
		m.indexes = map[string]int{}
	}
	m.indexes[key] = len(m.entries)
	m.entries = append(m.entries, entry{key: key, text: text})
}

// Delete removes key.
func (m *Map) Delete(key string) {
	i, ok := m.indexes[key]
	if !ok {
		return
	}
	delete(m.indexes, key)
	m.entries[i] = entry{deleted: true}
	if len(m.entries) > 2*len(m.indexes) {
		m.entries = slices.DeleteFunc(m.entries, func(e entry) bool { return e.deleted })
		for i, e := range m.entries {
			m.indexes[e.key] = i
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
