package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/qactions"
)

// file is a file to write.
type file struct {
	name     string
	content  []byte
	optional bool // one that is there already will do
}

func editorFiles(namespace string) []file {
	return []file{{"pollux.xsd", engine.XSD(namespace), true}, {"pollux.d.ts", qactions.Typings(), true}, {"jsconfig.json", editorSettings, true}}
}

// write adds all the files to a folder or none, and never replaces one. It returns the names of those that it wrote.
func write(dir string, files []file) (written []string, err error) {
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		err = create(path, f.content)
		switch {
		case err == nil:
			written = append(written, f.name)
			continue
		case errors.Is(err, fs.ErrExist) && f.optional:
			continue
		case errors.Is(err, fs.ErrExist):
			err = fmt.Errorf("%s exists already, and nothing was written; choose another name", path)
		}
		for _, name := range slices.Backward(written) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
		return nil, err
	}
	return written, nil
}

func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
