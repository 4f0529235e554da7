// Package library holds the protocols that are built into Pollux. Each is a folder with a protocol.xml, its
// scripts and its tests.
package library

import (
	"embed"
	"io/fs"
	"path"
)

// File is the name of the protocol in each folder.
const File = "protocol.xml"

//go:embed *
var files embed.FS

// Names lists the built-in protocols in alphabetical order.
func Names() []string {
	names, _ := fs.Glob(files, "*/"+File) // only a bad pattern fails
	for i, name := range names {
		names[i] = path.Dir(name)
	}
	return names
}

// Folder returns the files of a built-in protocol, and whether there is one of that name.
func Folder(name string) (fs.FS, bool) {
	if _, err := fs.Stat(files, name+"/"+File); err != nil || path.Base(name) != name {
		return nil, false
	}
	folder, err := fs.Sub(files, name)
	return folder, err == nil
}
