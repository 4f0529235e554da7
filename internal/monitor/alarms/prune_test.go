package alarms

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine/stream"
)

// bytesIn measures a table, and checks the count that its limit goes by.
func (r rig) bytesIn(table, column string) (size int64) {
	var counted int64
	require.NoError(r.tb, r.Store.Reader().QueryRow(fmt.Sprintf(`SELECT coalesce(sum(length(%s) + %d), 0), (SELECT %s FROM alarm_sizes) FROM alarm_%[3]s`,
		column, rowOverhead, table)).Scan(&size, &counted))
	assert.Equal(r.tb, size, counted)
	return size
}

func TestExchangesNeverPassTheirLimit(t *testing.T) {
	const limit = 100_000
	padding := strings.Repeat("x", 10_000)
	run(t, plain, func(t *testing.T, r rig) {
		r.Watcher.history.table.exchangeLimit.Store(limit)
		var rows []string
		answer := func(level int) {
			r.Answer(`{"level": %d, "note": %q, "ports": [%s]}`, level, padding, strings.Join(rows, ","))
			assert.LessOrEqual(t, r.bytesIn("exchanges", "events"), int64(limit))
		}
		raiseRow := func() {
			rows = append(rows, fmt.Sprintf(`{"id": "r%d", "errors": 5}`, len(rows)))
			answer(20)
		}
		raiseRow()
		oldest := r.only().ID
		for range 15 {
			answer(85)
			answer(20)
		}
		flaps := r.events(Query{Filter: Filter{Parameter: "level"}})
		assert.Contains(t, r.exchange(flaps[len(flaps)-1].Alarm.ID, ""), padding)
		_, _, err := r.Watcher.Exchange(t.Context(), Filter{}, flaps[0].Alarm.ID, "")
		require.ErrorIs(t, err, ErrNotFound, "the oldest make room")

		for range 15 {
			raiseRow()
		}
		assert.Contains(t, r.exchange(oldest, ""), padding, "an active alarm keeps its own")
		assert.Equal(t, len(rows), len(r.paged(Filter{}, 100)), "and the rest are raised without")
	})
}

func TestTheHistoryNeverPassesItsLimitAndAWebhookIsToldWhatItMissed(t *testing.T) {
	hook := newReceiver(t)
	run(t, strings.Replace(hook.yaml(""), "alarms: {", "alarms: {max_history: 20KB, ", 1), func(t *testing.T, r rig) {
		hook.answer(http.StatusServiceUnavailable)
		for range 30 {
			for _, level := range []int{85, 20} {
				r.level(level)
				assert.LessOrEqual(t, r.bytesIn("history", "entry"), int64(20_000))
			}
		}
		assert.Greater(t, r.bytesIn("history", "entry"), int64(15_000))
		assert.Regexp(t, `^raised noc major.*cleared level critical`, r.summary(), "an open fault stays, and so do the latest events")
		hook.answer(http.StatusOK)
		time.Sleep(2 * time.Minute)
		assert.Contains(t, hook.summary(), "noc (missed events) major")
	})
}

// BenchmarkLargeExchanges stores 2 GiB of exchanges, and reports the most that the data folder held.
func BenchmarkLargeExchanges(b *testing.B) {
	r := start(b, idle)
	events := []stream.Event{{Body: strings.Repeat("x", 1<<20)}}
	var limit int64
	for b.Loop() {
		for i := range 2048 {
			r.Watcher.history.add(&entry{Event: Event{Type: Cleared, Time: now(), Alarm: Alarm{Element: "e"}}, cause: newExchange(0, events)})
			if i%32 != 31 {
				continue
			}
			require.NoError(b, r.Watcher.Sync(b.Context()))
			files, err := filepath.Glob(filepath.Join(r.Store.Dir(), "pollux.db*"))
			require.NoError(b, err)
			var size int64
			for _, file := range files {
				info, err := os.Stat(file)
				require.NoError(b, err)
				size += info.Size()
			}
			limit = max(limit, size)
		}
	}
	require.Less(b, limit, int64(1<<30))
	b.ReportMetric(float64(limit>>20), "MiB-on-disk")
}
