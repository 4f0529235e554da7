package store

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReleasedHistoryIsCutWhereItsElementWasDeleted(t *testing.T) {
	dir := t.TempDir()
	db, err := connect(filepath.Join(dir, databaseFile), writeConnection, 1)
	require.NoError(t, err)
	files, err := fs.Sub(migrations, "migrations")
	require.NoError(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 5)
	require.NoError(t, err)
	_, err = db.Exec(`
		INSERT INTO audit VALUES (1, 20, '', '', 'delete-element', 'reused', '', 204), (2, 20, '', '', 'delete-element', 'kept', '', 403);
		INSERT INTO jobs (id, element, group_id, user, status, created) VALUES
			('a', 'reused', 1, '', 4, 10), ('b', 'reused', 1, '', 4, 30), ('c', 'kept', 1, '', 4, 10);
		INSERT INTO alarm_history SELECT seq, created, id, element, '', 1, 'raised', '', 1, CAST('{"n":18446744073709551615}' AS BLOB) FROM jobs`)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	var jobs, entries string
	require.NoError(t, open(t, dir).Reader().QueryRow(`SELECT
		(SELECT group_concat(incarnation, ',' ORDER BY seq) FROM jobs),
		(SELECT group_concat(CAST(entry AS TEXT), ' ' ORDER BY seq) FROM alarm_history)`).Scan(&jobs, &entries))
	assert.Equal(t, "deleted,,", jobs)
	assert.Equal(t, `{"n":18446744073709551615,"incarnation":"deleted"} {"n":18446744073709551615} {"n":18446744073709551615}`, entries)
}
