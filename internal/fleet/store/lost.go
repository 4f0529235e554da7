package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TrendsFolder is where a data folder has its trends.
const TrendsFolder = "trends"

// ErrLost means that a data folder has been in use, and its database is gone.
var ErrLost = errors.New(databaseFile + " is empty or missing")

// checkNotLost refuses a folder that has no database but has one of the files in signsOfUse. A first start creates
// those files only after the database's tables, so an interrupted first start passes.
func (s *Store) checkNotLost(ctx context.Context, signsOfUse []string) error {
	var found []string
	for _, name := range signsOfUse {
		if hasContent(filepath.Join(s.dir, name)) {
			found = append(found, name)
		}
	}
	if len(found) == 0 {
		return nil
	}
	if used, err := hasTables(ctx, filepath.Join(s.dir, databaseFile)); used || err != nil {
		return err
	}
	names := strings.Join(found, " and ")
	return fmt.Errorf("%w, but the folder has %s, so saved values, elements and users may have been lost; "+
		"restore the folder from a backup or, to start afresh, move %s out of it (a new folder takes a given key from %s)", ErrLost, names, names, KeyVariable)
}

func hasContent(path string) bool {
	if entries, err := os.ReadDir(path); err == nil { // a new folder may be a disk of its own
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != "lost+found" })
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// hasTables does not open an empty file, since SQLite would delete the log beside it, which may be all that is left.
func hasTables(ctx context.Context, path string) (bool, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return false, nil
	}
	db, err := connect(path, readConnection, 1)
	if err != nil {
		return false, err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, `SELECT 1 FROM sqlite_schema WHERE name = 'key_check'`).Scan(new(int))
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}
