package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup copies the state in the data folder, and its key file if it has one, into the empty folder to.
// It takes no lock, so it works while another process has the folder open.
func Backup(ctx context.Context, dir, to string) error {
	source, target := filepath.Join(dir, databaseFile), filepath.Join(to, databaseFile)
	if _, err := os.Stat(source); err != nil {
		return fmt.Errorf("%s is not a data folder: %w", dir, err)
	}
	db, err := connect(source, anyConnection+"&mode=rw", 1)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := createPrivate(target); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, target); err != nil {
		return fmt.Errorf("copying %s to %s: %w", source, target, err)
	}
	key, err := os.ReadFile(filepath.Join(dir, KeyFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return writeKey(filepath.Join(to, KeyFile), key)
}
