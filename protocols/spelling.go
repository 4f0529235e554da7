package protocols

import "github.com/pollux-engine/pollux/protocols/schema"

// Nearest returns the known word that word most likely misspells, or "" when none is close.
func Nearest(word string, known []string) string {
	if nearest, near := schema.Nearest(word, known); near {
		return nearest
	}
	return ""
}
