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

// Jobs that run are tested through the API. These tests are of what only time, size or a crash brings about.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func openLedger(t *testing.T) ledger {
	s, err := store.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return ledger{s}
}

func openManager(t *testing.T, l ledger) *Manager {
	m, err := Open(t.Context(), Options{Store: l.Store, CallbackHosts: []string{"hooks.example:443", "[::1]:9000"}, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return m
}

// add stores a job with one row of ten bytes.
func add(t *testing.T, l ledger, id string, finished time.Time) {
	order, err := l.insert(t.Context(), Job{ID: id, Status: Queued, Created: now()}, "")
	require.NoError(t, err)
	_, err = l.writeRows(t.Context(), order, 1, func(to []byte, _ int) []byte { return append(to, `{"a":123}`...) })
	require.NoError(t, err)
	if !finished.IsZero() {
		require.NoError(t, l.update(t.Context(), Job{Order: order, Status: RowsRemain, TotalRows: 1, Finished: finished}))
	}
}

// contents returns the ids of the jobs, and the number of chunks of rows.
func contents(t *testing.T, l ledger) (text string) {
	require.NoError(t, l.Reader().QueryRow(
		`SELECT concat(group_concat(id, '' ORDER BY seq), (SELECT count(*) FROM job_rows)) FROM jobs`).Scan(&text))
	return text
}

func TestAJobThatACrashInterruptedHasFailed(t *testing.T) {
	l := openLedger(t)
	add(t, l, "a", time.Time{})
	j, err := openManager(t, l).Get(t.Context(), "a")
	require.NoError(t, err)
	assert.Equal(t, []any{Failed, interrupted, "a0"}, []any{j.Status, j.Error, contents(t, l)})
}

func TestJobsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := openLedger(t)
		add(t, l, "a", now().Add(time.Minute-lifetime))
		add(t, l, "b", now())
		m := openManager(t, l)
		assert.Equal(t, "ab2", contents(t, l))
		time.Sleep(2 * pruneEvery)
		_, err := m.Get(t.Context(), "a")
		assert.ErrorIs(t, err, ErrNotFound)
		assert.Equal(t, "b1", contents(t, l))
	})
}

func TestTheOldestFinishedJobsMakeRoom(t *testing.T) {
	l := openLedger(t)
	add(t, l, "u", time.Time{})
	for _, id := range []string{"a", "b", "c", "d"} {
		add(t, l, id, now())
	}
	for _, c := range []struct {
		most, bytes int
		want        string
	}{{3, 100, "ubcd4"}, {3, 20, "ucd3"}, {3, 1, "ud2"}} {
		require.NoError(t, l.prune(t.Context(), c.most, c.bytes))
		assert.Equal(t, c.want, contents(t, l))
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
	m := openManager(t, openLedger(t))
	for address, allowed := range map[string]bool{
		"https://Hooks.example/x?token=1": true, "http://[::1]:9000": true, "http://hooks.example": false, "http://[::1]:9001": false,
		"https://hooks.example@other.example": false, "ftp://hooks.example:443": false, "hooks.example:443": false,
	} {
		assert.Equal(t, allowed, m.checkCallback(address) == nil, address)
	}
}
