package engine

import (
	"io/fs"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/engine/internal/extract"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// Load reads a protocol file, and also compiles its scripts and paths. The protocol is nil if a finding is an error.
// See qactions.Check for where the scripts are compiled.
func Load(path string) (*protocols.Protocol, protocols.Findings) {
	return language(nil).Load(path, qactions.Check, extract.Check)
}

// LoadFS is Load for a protocol, and the scripts beside it, in fsys.
func LoadFS(fsys fs.FS, name string) (*protocols.Protocol, protocols.Findings) {
	return language(nil).LoadFS(fsys, name, qactions.Check, extract.Check)
}

// XSD returns an XML Schema of the language with the default drivers, for editors. The namespace is that of the
// protocol which it is for, or "".
func XSD(namespace string) []byte { return language(nil).XSD(namespace) }

func language(drivers []driver.Kind) (l protocols.Language) {
	if drivers == nil {
		drivers = DefaultDrivers()
	}
	for _, kind := range drivers {
		l.Drivers = append(l.Drivers, kind)
	}
	return l
}

// Loader loads one protocol after another, and starts only one worker to compile all their scripts.
// The zero value is ready. It is for one goroutine, which closes it.
type Loader struct {
	Drivers []driver.Kind // nil is DefaultDrivers
	scripts qactions.Checker
}

// Load does as the function Load.
func (l *Loader) Load(path string) (*protocols.Protocol, protocols.Findings) {
	return language(l.Drivers).Load(path, l.scripts.Check, extract.Check)
}

// LoadFS does as the function LoadFS.
func (l *Loader) LoadFS(fsys fs.FS, name string) (*protocols.Protocol, protocols.Findings) {
	return language(l.Drivers).LoadFS(fsys, name, l.scripts.Check, extract.Check)
}

// LoadTested is LoadFS for a protocol whose scripts and paths are known to compile, such as a built-in one.
// It does not compile them, so no worker has to start.
func (l *Loader) LoadTested(fsys fs.FS, name string) (*protocols.Protocol, protocols.Findings) {
	return language(l.Drivers).LoadFS(fsys, name)
}

// Close ends the worker.
func (l *Loader) Close() { l.scripts.Close() }
