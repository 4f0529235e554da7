package engine

import "slices"

// StoredBytes returns what the element counts for its scalars and tables.
func (e *Element) StoredBytes() int64 { return e.values.Budget().Stored() }

// CheckUsage counts an idle element's values again, and reports if its running totals differ.
func (e *Element) CheckUsage() error { return e.values.Budget().Audit() }

// RememberedKeys returns the keys of the rows about whose requests the element knows something.
func (e *Element) RememberedKeys() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	keys := e.values.RequestedKeys()
	for asked := range e.run.health.refused {
		keys = append(keys, asked.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
