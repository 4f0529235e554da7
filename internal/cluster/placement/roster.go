// Package placement works out which node runs which elements. It is a pure function of what the nodes have published,
// so all nodes compute the same plan, even if their own files and name servers differ.
package placement

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Entry is an element that a node could run.
type Entry struct {
	Name      string   `json:"n"`
	Address   string   `json:"a,omitempty"` // the host and port of its first connection, as configured
	Endpoints []string `json:"e,omitempty"` // each IP:port that its connections lead to
}

// Roster is all the elements that a node could run, in order of name.
type Roster []Entry

// Digest is the same for equal rosters.
func (r Roster) Digest() string {
	sum := sha256.New()
	out := json.NewEncoder(sum)
	for _, entry := range r {
		_ = out.Encode(entry) // text can always be hashed
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// Node is a node with a valid lease.
type Node struct {
	Name     string
	Roster   string // a digest
	Draining bool
}
