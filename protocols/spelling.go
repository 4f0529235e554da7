package protocols

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the known word that word most likely misspells, or "" when none is close.
func Nearest(word string, known []string) string {
	word = strings.ToLower(word)
	nearest, least := "", max(2, len(word)/3)+1
	for _, candidate := range known {
		if gap := len(candidate) - len(word); gap >= least || -gap >= least {
			continue
		}
		if edits := levenshtein.Distance(word, strings.ToLower(candidate), nil); edits < least && edits < len(candidate) {
			nearest, least = candidate, edits
		}
	}
	return nearest
}
