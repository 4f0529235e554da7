package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALostDatabaseIsRefused(t *testing.T) {
	for name, lose := range map[string]func(path string) error{
		"missing": os.Remove,
		"empty":   func(path string) error { return os.Truncate(path, 0) },
		"without tables": func(path string) error { // as when a young one is copied without its log
			require.NoError(t, os.Remove(path))
			db, err := connect(path, writeConnection, 1)
			require.NoError(t, err)
			require.NoError(t, db.Ping())
			return db.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, open(t, dir).Close())
			require.NoError(t, lose(filepath.Join(dir, databaseFile)))
			for range 2 {
				_, err := Open(dir)
				require.ErrorIs(t, err, ErrLost)
				assert.ErrorContains(t, err, "restore the folder from a backup or, to start afresh, move pollux.key out")
			}

			require.NoError(t, os.Remove(filepath.Join(dir, KeyFile)))
			require.NoError(t, os.MkdirAll(filepath.Join(dir, TrendsFolder, "wal"), 0o700))
			_, err := OpenToJoin(dir)
			require.ErrorContains(t, err, "move trends out")
			require.NoError(t, os.RemoveAll(filepath.Join(dir, TrendsFolder)))
			open(t, dir)
		})
	}
}

func TestTheWALOfAnEmptiedDatabaseIsKept(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{databaseFile: "", databaseFile + "-wal": "frames", KeyFile: "key"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	_, err := Open(dir)
	require.ErrorIs(t, err, ErrLost)
	assert.FileExists(t, filepath.Join(dir, databaseFile+"-wal"))
}

func TestAFolderThatHasLostNothingOpens(t *testing.T) {
	t.Run("interrupted before the tables", func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, createPrivate(filepath.Join(dir, databaseFile)))
		open(t, dir)
	})
	t.Run("interrupted after the key", func(t *testing.T) {
		s := open(t, t.TempDir())
		require.NoError(t, s.ForgetNewKey())
		require.NoError(t, s.Close())
		open(t, s.Dir())
	})
	t.Run("a new disk for trends", func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.MkdirAll(filepath.Join(dir, TrendsFolder, "lost+found"), 0o700))
		open(t, dir)
	})
	t.Run("a backup, and a node with its key", func(t *testing.T) {
		restored := t.TempDir()
		require.NoError(t, Backup(t.Context(), open(t, t.TempDir()).Dir(), restored))
		require.NoError(t, open(t, restored).Close())
		require.NoError(t, os.Remove(filepath.Join(restored, databaseFile)))
		node, err := OpenToJoin(restored)
		require.NoError(t, err)
		require.NoError(t, node.Close())
	})
}
