// Package stream records what each element does, always and in bounded memory, for the Stream Viewer.
// Recording copies an Entry into a ring of bytes. Naming, formatting and masking wait until somebody reads.
package stream

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Seq numbers an element's events from 1. Zero is no event.
type Seq uint64

// Type is the kind of an event.
type Type uint8

// The kinds of event.
const (
	Set Type = iota
	Timer
	Trigger
	Action
	Group
	QAction
	Extract
	State
	Request
	Response // also a message that a device pushes, which has no Request as its parent
	Error
	Log
)

const typeWords = "set timer trigger action group qaction extract state request response error log"

var typeNames = strings.Fields(typeWords)

func (t Type) String() string {
	if int(t) >= len(typeNames) {
		return fmt.Sprintf("type %d", uint8(t))
	}
	return typeNames[t]
}

// ParseType returns the Type with that name, in any letter case.
func ParseType(name string) (Type, error) {
	i := slices.Index(typeNames, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return 0, fmt.Errorf("%q is not a type of event; use one of: %s", name, typeWords)
	}
	return Type(i), nil
}

// MarshalText returns the type's name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a type's name.
func (t *Type) UnmarshalText(name []byte) (err error) {
	*t, err = ParseType(string(name))
	return err
}

// Entry is an event as the engine reports it. A Journal copies what it keeps.
type Entry struct {
	Type   Type
	Parent Seq       // the event that caused this one
	Time   time.Time // zero is now

	// Operation is set on a request, on a response, and on the error of an operation. It is one of the protocol's.
	Operation *protocols.Operation

	// ID is the Operation's if there is one, the parameter's in a set or an extract, and else that of the item itself.
	// An error may name the QAction (cause script) or the parameter (cause extract) that failed.
	ID    int
	Key   string // the row
	Text  string // a message or a state; who made a set; the Peer of a request or a response; a short note on the others
	Cause string
	Value value.Value // of a set

	Waited, Took    time.Duration
	Attempt, Status int
	Head, Body      string

	Changes []Change // the first few
	Changed int      // how many there were
	Open    bool     // End will follow
}

// Change is a new value of a parameter or a cell, or the removal of a row.
type Change struct {
	Param   *protocols.Param
	Key     string
	Value   value.Value
	Removed bool
}
