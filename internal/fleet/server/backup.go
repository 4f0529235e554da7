package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pollux-engine/pollux/internal/cluster"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/monitor/trends"
)

// Backup copies a data folder, in use or not, to a new folder that can take its place. The new folder gets its name
// only once it is complete.
func Backup(ctx context.Context, data, to string) error {
	to = filepath.Clean(to)
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%s exists; a backup goes to a new folder", to)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(to), filepath.Base(to)+".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := store.Backup(ctx, data, partial); err != nil {
		return err
	}
	if err := trends.Backup(data, partial); err != nil {
		return err
	}
	if err := cluster.Folder(data).Backup(partial); err != nil {
		return err
	}
	return os.Rename(partial, to)
}
