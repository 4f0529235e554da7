package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const copyAttempts = 10

// Copy copies an archive that another process may be writing. Between compactions its files are only appended to,
// so the copy opens as the archive would after a crash; a copy that a compaction disturbed is made again.
func Copy(dir, to string) error {
	for range copyAttempts {
		before, err := listFiles(dir)
		if err == nil {
			err = os.CopyFS(to, os.DirFS(dir))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("copying the trends in %s: %w", dir, err)
		}
		if after, listErr := listFiles(dir); err == nil && listErr == nil && slices.Equal(before, after) {
			return nil
		}
		if err := os.RemoveAll(to); err != nil {
			return err
		}
	}
	return fmt.Errorf("the trends in %s kept changing while they were copied; try again", dir)
}

func listFiles(dir string) (paths []string, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	return paths, err
}
