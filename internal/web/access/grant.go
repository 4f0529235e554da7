// Package access knows who may do what: users, tokens and console sessions, their roles and scopes, and the
// audit log of what they did. Passwords, tokens and sessions are only ever stored as hashes.
package access

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// The errors that callers check for.
var (
	ErrUnknown  = errors.New("the credentials are wrong, expired or revoked")
	ErrTooOften = errors.New("too many failed sign-ins; wait a minute")
	ErrInvalid  = errors.New("invalid")
	ErrExists   = errors.New("already exists")
	ErrNotFound = errors.New("does not exist")
)

// Role says what someone may do. Each includes the one before it.
type Role string

// A viewer reads, an operator also acts on elements, and an administrator also changes the fleet and its users.
const (
	Viewer        Role = "viewer"
	Operator      Role = "operator"
	Administrator Role = "administrator"
)

func (r Role) rank() int { return slices.Index([]Role{Viewer, Operator, Administrator}, r) }

// Includes reports whether r may do all that other may. An unknown role includes none, and none includes it.
func (r Role) Includes(other Role) bool { return other.rank() >= 0 && r.rank() >= other.rank() }

// Scope limits a role to the elements that match any of its names, and those that have all of its labels.
// The zero Scope is the whole fleet.
type Scope struct {
	Elements []string          `json:"elements,omitempty" doc:"Element names; *, ? and [a-z] are wildcards."`
	Labels   map[string]string `json:"labels,omitempty" doc:"Elements that have all of these labels."`
}

// Unlimited reports whether the scope is the whole fleet.
func (s Scope) Unlimited() bool { return len(s.Elements) == 0 && len(s.Labels) == 0 }

// Covers reports whether the element with that name and those labels is in the scope.
func (s Scope) Covers(name string, labels map[string]string) bool {
	if s.Unlimited() || len(s.Labels) > 0 && HasLabels(labels, s.Labels) {
		return true
	}
	return slices.ContainsFunc(s.Elements, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // patterns are checked before they are stored
		return matches
	})
}

// HasLabels reports whether labels holds every one of wanted.
func HasLabels(labels, wanted map[string]string) bool {
	for key, want := range wanted {
		if got, ok := labels[key]; !ok || got != want {
			return false
		}
	}
	return true
}

// Grant is a role within a scope.
type Grant struct {
	Role Role `json:"role" enum:"viewer,operator,administrator"`
	Scope
}

// Describe returns the grant in words, such as "operator of enc-*, site=ghent".
func (g Grant) Describe() string {
	if g.Unlimited() {
		return string(g.Role)
	}
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(g.Labels)) {
		labels = append(labels, key+"="+g.Labels[key])
	}
	parts := slices.Clone(g.Elements)
	if len(labels) > 0 {
		parts = append(parts, strings.Join(labels, " and "))
	}
	return fmt.Sprintf("%s of %s", g.Role, strings.Join(parts, ", "))
}

func (g Grant) check() error {
	if g.Role.rank() < 0 {
		return fmt.Errorf("%w role %q: use viewer, operator or administrator", ErrInvalid, g.Role)
	}
	for _, pattern := range g.Elements {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("%w element pattern %q: use a name, with *, ? or [a-z] as wildcards", ErrInvalid, pattern)
		}
	}
	return nil
}

func (g Grant) equal(other Grant) bool {
	return g.Role == other.Role && slices.Equal(g.Elements, other.Elements) && maps.Equal(g.Labels, other.Labels)
}

func (g Grant) isFleetAdmin() bool { return g.Role == Administrator && g.Unlimited() }
