package jobs

import (
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// Running jobs are tested through the API. These tests cover expiry, size limits and recovery from a crash.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func openTable(t *testing.T) jobTable {
	s, err := store.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return jobTable{s}
}

func openManager(t *testing.T, table jobTable) *Manager {
	m, err := Open(t.Context(), Options{Store: table.Store, CallbackHosts: []string{"hooks.example:443", "[::1]:9000"}, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return m
}

// add stores a job with one row of ten bytes.
func add(t *testing.T, table jobTable, id string, finished time.Time) {
	order, err := table.insert(t.Context(), Job{ID: id, Status: Queued, Created: now()}, "")
	require.NoError(t, err)
	_, err = table.writeRows(t.Context(), order, 1, func(to []byte, _ int) []byte { return append(to, `{"a":123}`...) })
	require.NoError(t, err)
	if !finished.IsZero() {
		require.NoError(t, table.update(t.Context(), Job{Order: order, Status: RowsRemain, TotalRows: 1, Finished: finished}))
	}
}

// contents returns the ids of the jobs, and the number of chunks of rows.
func contents(t *testing.T, table jobTable) (text string) {
	require.NoError(t, table.Reader().QueryRow(
		`SELECT concat(group_concat(id, '' ORDER BY seq), (SELECT count(*) FROM job_rows)) FROM jobs`).Scan(&text))
	return text
}

func TestAJobThatACrashInterruptedHasFailed(t *testing.T) {
	table := openTable(t)
	add(t, table, "a", time.Time{})
	j, err := openManager(t, table).Get(t.Context(), "a")
	require.NoError(t, err)
	assert.Equal(t, []any{Failed, interrupted, "a0"}, []any{j.Status, j.Error, contents(t, table)})
}

func TestJobsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := openTable(t)
		add(t, table, "a", now().Add(time.Minute-lifetime))
		add(t, table, "b", now())
		m := openManager(t, table)
		assert.Equal(t, "ab2", contents(t, table))
		time.Sleep(2 * pruneEvery)
		_, err := m.Get(t.Context(), "a")
		assert.ErrorIs(t, err, ErrNotFound)
		assert.Equal(t, "b1", contents(t, table))
	})
}

func TestTheOldestFinishedJobsMakeRoom(t *testing.T) {
	table := openTable(t)
	add(t, table, "u", time.Time{})
	for _, id := range []string{"a", "b", "c", "d"} {
		add(t, table, id, now())
	}
	for _, c := range []struct {
		limit, bytes int
		want         string
	}{{3, 100, "ubcd4"}, {3, 20, "ucd3"}, {3, 1, "ud2"}} {
		require.NoError(t, table.prune(t.Context(), c.limit, c.bytes))
		assert.Equal(t, c.want, contents(t, table))
	}
}

func TestUnfinishedJobsAreBounded(t *testing.T) {
	m := &Manager{runs: map[string]*run{}}
	for i := range maxUnfinished {
		require.NoError(t, m.admit(&run{job: Job{ID: fmt.Sprint(i)}}))
	}
	assert.ErrorIs(t, m.admit(&run{}), ErrTooMany)
}

func TestWhereACallbackMayGo(t *testing.T) {
	m := openManager(t, openTable(t))
	for address, allowed := range map[string]bool{
		"https://Hooks.example/x?token=1": true, "http://[::1]:9000": true, "http://hooks.example": false, "http://[::1]:9001": false,
		"https://hooks.example@other.example": false, "ftp://hooks.example:443": false, "hooks.example:443": false,
	} {
		assert.Equal(t, allowed, m.checkCallback(address) == nil, address)
	}
}
