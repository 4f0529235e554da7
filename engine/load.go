package engine

import (
	"io/fs"

	"github.com/pollux-engine/pollux/engine/internal/extract"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// Load reads a protocol file, and also compiles its scripts and paths. The protocol is nil if a finding is an error.
// See qactions.Check for where the scripts are compiled.
func Load(path string) (*protocols.Protocol, protocols.Findings) {
	return protocols.Load(path, qactions.Check, extract.Check)
}

// LoadFS is Load for a protocol, and the scripts beside it, in fsys.
func LoadFS(fsys fs.FS, name string) (*protocols.Protocol, protocols.Findings) {
	return protocols.LoadFS(fsys, name, qactions.Check, extract.Check)
}

// Loader loads one protocol after another, and starts only one worker to compile all their scripts.
// The zero value is ready. It is for one goroutine, which closes it.
type Loader struct{ scripts qactions.Checker }

// Load does as the function Load.
func (l *Loader) Load(path string) (*protocols.Protocol, protocols.Findings) {
	return protocols.Load(path, l.scripts.Check, extract.Check)
}

// LoadFS does as the function LoadFS.
func (l *Loader) LoadFS(fsys fs.FS, name string) (*protocols.Protocol, protocols.Findings) {
	return protocols.LoadFS(fsys, name, l.scripts.Check, extract.Check)
}

// Close ends the worker.
func (l *Loader) Close() { l.scripts.Close() }
