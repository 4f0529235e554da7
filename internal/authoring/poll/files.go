package poll

import (
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/protocols"
)

// files detects saves by polling file metadata. Unlike file-system notifications, polling also works for editors that
// save by renaming, and on network drives.
type files struct {
	paths        map[string]bool
	loaded, seen map[string]os.FileInfo
}

func watchFiles(ref string, p *protocols.Protocol) *files {
	f := &files{paths: map[string]bool{}, loaded: map[string]os.FileInfo{}}
	if _, builtIn := config.BuiltInFolder(".", ref); !builtIn {
		f.add(p.Files)
	}
	return f
}

// add watches more files, and every script in their folders, since a broken protocol may be waiting for a missing
// script.
func (f *files) add(paths []string) {
	for _, path := range paths {
		f.paths[filepath.Clean(path)] = true
	}
	for path, info := range f.statAll() {
		if f.loaded[path] == nil {
			f.loaded[path] = info
		}
	}
}

// saved reports, once, that the files have changed and then stayed the same since the last call.
func (f *files) saved() bool {
	before := f.seen
	f.seen = f.statAll()
	if !maps.EqualFunc(f.seen, before, unchanged) || maps.EqualFunc(f.seen, f.loaded, unchanged) {
		return false
	}
	f.loaded = maps.Clone(f.seen)
	return true
}

func (f *files) statAll() map[string]os.FileInfo {
	paths, folders := maps.Clone(f.paths), map[string]bool{}
	for path := range f.paths {
		folders[filepath.Dir(path)] = true
	}
	for folder := range folders {
		entries, _ := os.ReadDir(folder) // what cannot be read counts as absent, and loading says why
		for _, entry := range entries {
			if strings.EqualFold(filepath.Ext(entry.Name()), ".js") {
				paths[filepath.Join(folder, entry.Name())] = true
			}
		}
	}
	found := map[string]os.FileInfo{}
	for path := range paths {
		if info, err := os.Stat(path); err == nil {
			found[path] = info
		}
	}
	return found
}

func unchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
