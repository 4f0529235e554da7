package protocols

import (
	"fmt"
	"slices"
)

// Position is a location in a file. Lines and columns count from 1.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Severity tells whether a finding keeps a file from loading.
type Severity string

// A file with an Error does not load.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one problem in a file.
type Finding struct {
	Position
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`             // stable, such as duplicate-id
	Message  string   `json:"message"`          // what was found
	Remedy   string   `json:"remedy"`           // what to do
	Source   string   `json:"source,omitempty"` // the line itself
}

// String returns the finding on one line.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s: %s; %s [%s]", f.Position, f.Severity, f.Message, f.Remedy, f.Code)
}

// Findings lists the problems of a file.
type Findings []Finding

// HasErrors reports whether any finding keeps the file from loading.
func (f Findings) HasErrors() bool {
	return slices.ContainsFunc(f, func(finding Finding) bool { return finding.Severity == Error })
}

// Check looks for problems that need a compiler, in scripts or paths. It runs while a protocol loads, also when
// there are other errors: whatever could not be resolved is then left out of lists, and is nil elsewhere.
type Check func(*Protocol) Findings
