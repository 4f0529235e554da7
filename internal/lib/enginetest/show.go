// Package enginetest holds what tests of elements share.
package enginetest

import "github.com/pollux-engine/pollux/engine"

// Show gives a reading as text to compare: null for an empty value, and a ? behind a stale one.
func Show(r engine.Reading) string {
	text := r.Value.String()
	if r.Value.IsEmpty() {
		text = "null"
	}
	if r.Stale {
		text += "?"
	}
	return text
}
