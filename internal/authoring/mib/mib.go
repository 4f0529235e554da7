// Package mib reads MIB files, in SMIv1 or SMIv2, into the scalars, tables and notifications that they define.
//
// Vendors' files are often broken, and gosmi's parser rejects a whole file at its first error. So this package splits
// a file into definitions and parses each by itself: a mistake costs only the objects that depend on it.
package mib

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// MIB is what the modules of the given files define. Each list of definitions is in OID order.
type MIB struct {
	Modules       []string
	SMIv1         bool // no module uses SMIv2
	Scalars       []*Object
	Tables        []*Table
	Notifications []*Notification
	Problems      []Problem
}

// Node is a named place in the OID tree.
type Node struct {
	Name        string
	Parent      string // the name of the node above it
	OID         OID
	Description string
	Status      string // such as current or obsolete
}

// Object is a scalar or a column. Its OID has no instance.
type Object struct {
	Node
	Syntax
	Units              string
	Readable, Writable bool
	IsIndex            bool // it is a part of its own table's index
}

// Table is a conceptual table.
type Table struct {
	Node
	Entry    Node
	Augments OID     // of the entry that it extends, if any
	Index    []Index // empty if a part of it could not be resolved
	Columns  []*Object
}

// Index is one part of a row's instance.
type Index struct {
	*Object
	Implied bool // the instance does not hold its length
}

// Notification is a NOTIFICATION-TYPE, or a TRAP-TYPE with the OID that RFC 3584 gives it.
type Notification struct {
	Node
	Bindings []*Object // one that could not be resolved has only its name
	Severity string    // from a --#SEVERITY comment
}

// Base is the type that a value has on the wire.
type Base string

// The base types.
const (
	Integer     Base = "INTEGER"
	Gauge32     Base = "Gauge32"
	Counter32   Base = "Counter32"
	Counter64   Base = "Counter64"
	TimeTicks   Base = "TimeTicks"
	IPAddress   Base = "IpAddress"
	Opaque      Base = "Opaque"
	OctetString Base = "OCTET STRING"
	ObjectID    Base = "OBJECT IDENTIFIER"
	Bits        Base = "BITS"
)

// Syntax is an object's type, with what it inherits from textual conventions.
type Syntax struct {
	Base        Base
	Types       []string // the names that lead to Base, nearest first
	DisplayHint string
	Enum        []NamedNumber // of an integer's values, or of bits
	Bounds      *Bounds       // of a number's value, or of an octet string's length
}

// Is reports whether the syntax is, or derives from, one of the named types.
func (s Syntax) Is(names ...string) bool {
	return slices.ContainsFunc(s.Types, func(name string) bool { return slices.Contains(names, name) })
}

// NamedNumber is an item of an enumeration.
type NamedNumber struct {
	Name  string
	Value int64
}

// Bounds are the lowest and the highest of all the ranges of a syntax.
type Bounds struct{ Low, High int64 }

// OID is an object identifier.
type OID []uint32

// String returns the dotted form, without a leading dot.
func (o OID) String() string {
	arcs := make([]string, len(o))
	for i, arc := range o {
		arcs[i] = strconv.FormatUint(uint64(arc), 10)
	}
	return strings.Join(arcs, ".")
}

func (o OID) parent() OID { return o[:max(len(o)-1, 0)] }

// Problem is a mistake in a file, or an import that was not found.
type Problem struct {
	File    string
	Line    int
	Message string
	LeftOut []string // the names of the definitions that it cost
}

// String returns one line, which starts with the file and the line number.
func (p Problem) String() string {
	const mostNames = 5
	text := fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
	switch n := len(p.LeftOut); {
	case n > mostNames:
		text += fmt.Sprintf("; left out: %s and %d more", strings.Join(p.LeftOut[:mostNames], ", "), n-mostNames)
	case n > 0:
		text += "; left out: " + english.WordSeries(p.LeftOut, "and")
	}
	return text
}
