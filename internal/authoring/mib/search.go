package mib

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

const maxFileSize = 32 << 20

// searchPath finds modules by the names that they declare, whatever their files are called.
type searchPath struct {
	files    []string
	modules  map[string][]*module // by file, of those that have been used
	declared map[string][]string  // the names of each file's modules, of those that have been read
}

// newSearchPath lists the files beside the given ones, and those anywhere below the folders.
func newSearchPath(given, folders []string) (*searchPath, error) {
	s := &searchPath{modules: map[string][]*module{}, declared: map[string][]string{}}
	for _, file := range given {
		entries, _ := os.ReadDir(filepath.Dir(file)) // a file can be readable in a folder that is not
		for _, entry := range entries {
			s.files = append(s.files, filepath.Join(filepath.Dir(file), entry.Name()))
		}
	}
	for _, folder := range folders {
		// With the separator, a link to a folder is followed.
		err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == ".git" && entry.IsDir():
				return fs.SkipDir
			case !entry.IsDir():
				s.files = append(s.files, path)
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("the MIB path cannot be searched: %w", err)
		}
	}
	return s, nil
}

// find returns the module, or nil. Vendors ship their own copies of shared modules, so the importer's folder comes first.
// Within each group of files, one that is named like the module saves reading the others.
func (s *searchPath) find(name, importer string) *module {
	folder := filepath.Dir(importer)
	for _, pass := range []struct{ near, named bool }{{true, true}, {true, false}, {false, true}, {false, false}} {
		for _, file := range s.files {
			stem, _, _ := strings.Cut(filepath.Base(file), ".")
			if strings.EqualFold(stem, name) == pass.named && (filepath.Dir(file) == folder) == pass.near && s.declares(file, name) {
				modules, _ := s.read(file)
				if i := slices.IndexFunc(modules, func(m *module) bool { return m.name == name }); i >= 0 {
					return modules[i]
				}
			}
		}
	}
	return nil
}

// declares keeps only the names, so that searching thousands of files takes little memory.
func (s *searchPath) declares(file, name string) bool {
	names, known := s.declared[file]
	if !known {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() <= maxFileSize {
			text, _ := readText(file) // a file that cannot be read declares nothing
			names = moduleNames(text)
		}
		s.declared[file] = names
	}
	return slices.Contains(names, name)
}

// moduleNames scans no further than the last module's first line.
func moduleNames(text string) (names []string) {
	last := strings.LastIndex(text, "DEFINITIONS")
	if last < 0 {
		return nil
	}
	for _, m := range splitModules("", text[:last]+"DEFINITIONS ::=") {
		names = append(names, strings.Clone(m.name))
	}
	return names
}

func (s *searchPath) read(file string) ([]*module, error) {
	if modules, known := s.modules[file]; known {
		return modules, nil
	}
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	s.modules[file] = splitModules(file, text)
	return s.modules[file], nil
}

func readText(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := markup.ReadAll(f, maxFileSize)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	text, err := markup.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	return withoutInvisible(text.Content), nil
}
