package schema

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the known name that is the fewest edits away from name, letter case aside, and whether it is near
// enough to be what the author meant. It is "" when nothing is known.
func Nearest(name string, known []string) (nearest string, near bool) {
	name = strings.ToLower(name[:min(len(name), 64)])
	least := 0
	for _, candidate := range known {
		if edits := levenshtein.Distance(name, strings.ToLower(candidate), nil); nearest == "" || edits < least {
			nearest, least = candidate, edits
		}
	}
	return nearest, least <= max(2, len(name)/3) && least < len(nearest)
}
