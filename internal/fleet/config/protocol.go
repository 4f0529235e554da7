package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/library"
)

// ProtocolSource is where a protocol comes from.
type ProtocolSource struct {
	Path    string // of the XML file, or the name of a built-in protocol
	builtIn fs.FS
	hidden  string // the file of a protocol in a folder that has the built-in one's name
}

// FindProtocol finds what a user means by a built-in protocol's name, or by a path relative to dir: an XML file, or
// a folder that holds protocol.xml.
func FindProtocol(dir, ref string) (ProtocolSource, error) {
	if folder, ok := library.Folder(ref); ok {
		source := ProtocolSource{Path: ref, builtIn: folder}
		local := filepath.Join(dir, ref, library.File)
		if _, err := os.Stat(local); err == nil {
			source.hidden = local
		}
		return source, nil
	}
	path := relativeTo(dir, ref)
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		path = filepath.Join(path, library.File)
		_, err = os.Stat(path)
	}
	if err == nil {
		return ProtocolSource{Path: path}, nil
	}
	if nearest := protocols.Nearest(ref, library.Names()); nearest != "" {
		return ProtocolSource{}, fmt.Errorf("there is no protocol %q (did you mean %q?)", ref, nearest)
	}
	return ProtocolSource{}, fmt.Errorf("protocol %s cannot be read: %w", path, errors.Unwrap(err))
}

// Warnings reports a folder that the user may have meant, since it has the name of the built-in protocol.
func (s ProtocolSource) Warnings() protocols.Findings {
	if s.hidden == "" {
		return nil
	}
	return warning(protocols.Position{File: s.hidden, Line: 1, Column: 1}, "hidden-protocol",
		fmt.Sprintf("%q means the built-in protocol, not this one", s.Path), "write ./"+s.Path+" for this one, or rename its folder")
}

// Load loads the protocol as it is now.
func (s ProtocolSource) Load() (*protocols.Protocol, protocols.Findings) {
	var loader engine.Loader
	defer loader.Close()
	return s.loadWith(&loader)
}

func (s ProtocolSource) loadWith(loader *engine.Loader) (*protocols.Protocol, protocols.Findings) {
	if s.builtIn != nil {
		p, findings := loader.LoadTested(s.builtIn, library.File) // the library's tests compile its scripts and paths
		return p, append(findings, s.Warnings()...)
	}
	return loader.Load(s.Path)
}

// BuiltIn loads a protocol that library.Names lists.
func BuiltIn(name string) *protocols.Protocol {
	folder, _ := library.Folder(name)
	p, _ := ProtocolSource{Path: name, builtIn: folder}.Load()
	return p
}
