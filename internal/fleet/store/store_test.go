package store

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func note(key, text string) Record {
	return Record{Kind: "note", Owner: "e", Key: key, Data: []byte(text)}
}

func notes(t *testing.T, s *Store) []Record {
	t.Helper()
	records, err := s.Read(t.Context(), "note")
	require.NoError(t, err)
	return records
}

func TestRecordsOutlastTheProcess(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd #name 100% ü")
	s := open(t, dir)
	want := []Record{note("a\x00b", "one"), note("empty", "")}
	s.Write(want...)
	require.NoError(t, s.Close())
	assert.Equal(t, want, notes(t, open(t, dir)))
}

func TestWritesReachTheDiskWithoutSync(t *testing.T) {
	s := open(t, t.TempDir())
	s.Write(note("a", "one"))
	assert.Eventually(t, func() bool {
		found, err := s.query(t.Context(), "kind = ?", "note")
		return err == nil && len(found) == 1
	}, time.Minute, 20*time.Millisecond)
}

func TestReadsSeeEveryEarlierWrite(t *testing.T) {
	s, model := open(t, t.TempDir()), map[recordID][]byte{}
	word := rapid.SampledFrom([]string{"", "a", "b"})
	rapid.Check(t, func(r *rapid.T) {
		record := Record{Kind: word.Draw(r, "kind"), Owner: word.Draw(r, "owner"), Key: word.Draw(r, "key")}
		delete(model, record.id())
		if rapid.Bool().Draw(r, "put") {
			record.Data = []byte(word.Draw(r, "data"))
			model[record.id()] = record.Data
		}
		if rapid.IntRange(0, 4).Draw(r, "way") == 0 {
			require.NoError(r, s.Commit(t.Context(), record))
		} else {
			s.Write(record)
		}
		got, err := s.ReadOwned(t.Context(), "b", "", "a")
		require.NoError(r, err)
		require.Equal(r, sorted(model), got)
	})
}

func TestASecondProcessIsRefused(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	_, err := Open(dir)
	require.ErrorIs(t, err, ErrInUse)
	assert.NoError(t, first.Commit(t.Context(), note("a", "one")))
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	_, err := s.Writer().Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	require.NoError(t, err)
	require.NoError(t, s.Close())
	before, err := os.ReadFile(filepath.Join(dir, databaseFile))
	require.NoError(t, err)

	_, err = Open(dir)
	require.ErrorIs(t, err, ErrNewer)
	after, err := os.ReadFile(filepath.Join(dir, databaseFile))
	require.NoError(t, err)
	assert.True(t, bytes.Equal(before, after))
}

func TestADamagedDatabaseIsNamed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, databaseFile), bytes.Repeat([]byte("junk"), 2000), 0o600))
	_, err := Open(dir)
	assert.ErrorContains(t, err, "pollux.db is damaged")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	s := open(t, t.TempDir())
	var log bytes.Buffer
	s.LogTo(slog.New(slog.NewTextHandler(&log, nil)))
	limit := func(pages string) {
		_, err := s.Writer().Exec(`PRAGMA max_page_count = ` + pages)
		require.NoError(t, err)
	}
	large := note("written", strings.Repeat("x", 1<<20))
	limit("1")
	s.Write(large)
	require.ErrorIs(t, s.Sync(t.Context()), ErrFull)
	require.ErrorIs(t, s.Commit(t.Context(), note("refused", "x")), ErrFull)

	limit("100000")
	require.NoError(t, s.Close())
	assert.Equal(t, []Record{large}, notes(t, open(t, s.Dir())))
	assert.Equal(t, 1, strings.Count(log.String(), "cannot be saved"))
}

func TestAFullDiskIsReportedUntilItTakesSomethingAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir())
		var full atomic.Bool
		s.ReportTo(func(err error) { full.Store(errors.Is(err, ErrFull)) })
		limit := func(pages string) {
			_, err := s.Writer().Exec(`PRAGMA max_page_count = ` + pages)
			require.NoError(t, err)
		}
		limit("1")
		require.ErrorIs(t, s.Commit(t.Context(), note("refused", strings.Repeat("x", 1<<20))), ErrFull)
		require.NoError(t, s.Sync(t.Context()), "nothing is pending")
		time.Sleep(time.Minute)
		assert.True(t, full.Load())

		limit("100000")
		time.Sleep(time.Second)
		assert.False(t, full.Load())
		all, err := s.ReadAll(t.Context())
		require.NoError(t, err)
		assert.Empty(t, all)
	})
}

func TestSecretsNeedTheirKey(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	sealed := s.Seal([]byte("open sesame"))
	assert.NotContains(t, string(sealed), "sesame")
	require.NoError(t, s.Close())
	path := filepath.Join(dir, KeyFile)
	if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	key, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.Remove(path))

	for variable, message := range map[string]string{"": "is missing", "short": "64 hex", strings.Repeat("ab", keySize): "another key"} {
		t.Setenv(KeyVariable, variable)
		_, err = Open(dir)
		assert.ErrorContains(t, err, message)
	}
	t.Setenv(KeyVariable, string(key))
	plain, err := open(t, dir).Unseal(sealed)
	require.NoError(t, err)
	assert.Equal(t, "open sesame", string(plain))
	assert.NoFileExists(t, path)
}

func TestABackupOfAnOpenStoreOpens(t *testing.T) {
	s, to := open(t, t.TempDir()), t.TempDir()
	require.NoError(t, s.Commit(t.Context(), note("a", "one")))
	require.NoError(t, Backup(t.Context(), s.Dir(), to))
	assert.Equal(t, []Record{note("a", "one")}, notes(t, open(t, to)))
	assert.ErrorContains(t, Backup(t.Context(), t.TempDir(), t.TempDir()), "is not a data folder")
}
