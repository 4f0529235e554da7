package api

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pollux-engine/pollux/internal/fleet"
)

// IfMatch makes a change depend on an element's settings being as the caller read them.
type IfMatch struct {
	Tags string `header:"If-Match" doc:"The ETag of the settings that the change was made from. If they have changed since, the answer is 412."`
}

// current returns the check for fleet.Changes.Current, or nil without the header.
func (m IfMatch) current() func(name, revision string) bool {
	if m.Tags == "" {
		return nil
	}
	listed := map[string]bool{}
	for tag := range strings.SplitSeq(m.Tags, ",") {
		listed[revisionIn(tag)] = true
	}
	return func(_, revision string) bool { return listed["*"] || listed[revision] }
}

// revisionIn returns the revision in an ETag. It accepts a tag whose quotes a shell has removed, or that a compressing
// proxy has marked as weak.
func revisionIn(tag string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`)
}

// tagged is a JSON body with the ETag of an element's settings.
type tagged[T any] struct {
	ETag string `header:"ETag" doc:"Of the element's settings, for If-Match."`
	Body T
}

func etagOf(d *fleet.Definition) string {
	if !d.FromFile() {
		return `"` + d.Revision + `"`
	}
	shown, _ := json.Marshal(d.Redacted()) // settings can always be written
	return fmt.Sprintf(`"%.12x"`, sha256.Sum256(shown))
}
