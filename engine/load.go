package engine

import (
	"io/fs"

	"github.com/pollux-engine/pollux/engine/extract"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// Load reads a protocol file, and also compiles its scripts and paths. The protocol is nil if a finding is an error.
func Load(path string) (*protocols.Protocol, protocols.Findings) {
	return protocols.Load(path, qactions.Check, extract.Check)
}

// LoadFS is Load for a protocol, and the scripts beside it, in fsys.
func LoadFS(fsys fs.FS, name string) (*protocols.Protocol, protocols.Findings) {
	return protocols.LoadFS(fsys, name, qactions.Check, extract.Check)
}
