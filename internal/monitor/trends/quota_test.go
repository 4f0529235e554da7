package trends

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/internal/monitor/trends/archive"
	"github.com/pollux-engine/pollux/protocols/value"
)

// seriesAlarm holds the text of the one element's alarm.
type seriesAlarm struct{ atomic.Value }

func (a *seriesAlarm) Raise(_ string, _ *stream.Journal, c alarms.Condition) { a.Store(c.Text) }
func (a *seriesAlarm) Clear(string, alarms.Scope, string)                    { a.Store("") }

// limited runs a test with an element that does not poll, and has room for three series.
func limited(t *testing.T, test func(*testing.T, rig, *seriesAlarm)) {
	run(t, "elements: [{name: e, state: paused}]", func(t *testing.T, r rig) {
		settings, alarm := config.New().Trends, &seriesAlarm{}
		settings.MaxSeries = 3
		r.Watcher.Configure(settings)
		r.Watcher.AlarmTo(alarm)
		test(t, r, alarm)
	})
}

// rows reports changes written like a=5, or -a for a row that has gone.
func (r rig) rows(words string) {
	e := r.Fleet.Get("e")
	for word := range strings.FieldsSeq(words) {
		key, text, _ := strings.Cut(strings.TrimPrefix(word, "-"), "=")
		change := engine.Change{Param: e.Protocol().FindParam("errors"), Key: key, Time: time.Now(), Removed: word[0] == '-', Value: value.Text(text)}
		if n, err := strconv.Atoi(text); err == nil {
			change.Value = value.Int(int64(n))
		}
		r.Watcher.Changed(e.Element, []engine.Change{change})
	}
	time.Sleep(2 * time.Second)
}

func (r rig) rowTrend(key string) string {
	return values(read(r.tb, r.Watcher, r.query("errors", key, 24*time.Hour)))
}

func TestRowsBeyondTheLimitWaitWithAnAlarmUntilOldOnesNoLongerCount(t *testing.T) {
	limited(t, func(t *testing.T, r rig, alarm *seriesAlarm) {
		r.rows("a=1 b=1 c=1 -b -c")
		r.rows("b=2 -b")
		assert.Empty(t, alarm.Load(), "a row that comes back counts once")
		r.rows("d=1 e=1 a=2")
		r.rows("d=2 -e")
		time.Sleep(archive.HeldInMemory - 5*time.Minute)
		assert.Contains(t, alarm.Load(), "some values of errors are not trended: the element has reached the limit of 3 series")
		assert.Equal(t, "1 2", r.rowTrend("a"))
		assert.Equal(t, "1 gap 2 gap", r.rowTrend("b"))
		assert.Empty(t, r.rowTrend("d"))

		time.Sleep(10 * time.Minute)
		assert.Empty(t, alarm.Load())
		assert.Equal(t, "2", r.rowTrend("d"))
		assert.Empty(t, r.rowTrend("e"))
	})
}

func TestTextCountsByItsLength(t *testing.T) {
	limited(t, func(t *testing.T, r rig, alarm *seriesAlarm) {
		r.rows("a=short a=somewhat-longer")
		assert.Empty(t, alarm.Load())
		r.rows("b=1")
		assert.NotEmpty(t, alarm.Load())
	})
}

func TestARaisedLimitEndsTheAlarm(t *testing.T) {
	limited(t, func(t *testing.T, r rig, alarm *seriesAlarm) {
		r.rows("a=1 b=1 c=1 d=1")
		r.Watcher.Configure(config.New().Trends)
		time.Sleep(3 * maintenanceInterval)
		assert.Empty(t, alarm.Load())
		assert.Equal(t, "1", r.rowTrend("d"))
	})
}

func TestOldTrendsExpireWhenNothingIsTrendedAnyMore(t *testing.T) {
	run(t, plain, func(t *testing.T, r rig) {
		r.level(1)
		q := r.query("level", "", time.Hour)
		r.Reload("elements: []")
		r.Restart(91 * 24 * time.Hour)
		time.Sleep(time.Hour)
		assert.Empty(t, read(t, r.Watcher, q))
	})
}

// BenchmarkChangingKeys replaces all 1,000 rows of a trended table 500 times, and reports the memory that stays in use.
func BenchmarkChangingKeys(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for b.Loop() {
		r := start(b, "elements: [{name: e, state: paused}]")
		e, before := r.Fleet.Get("e"), heap()
		for poll := range 500 {
			var changes []engine.Change
			for row := range 1000 {
				change := engine.Change{Param: e.Protocol().FindParam("errors"), Key: fmt.Sprint(poll, "-", row), Time: time.Now(), Value: value.Int(1)}
				changes = append(changes, change, engine.Change{Param: change.Param, Key: fmt.Sprint(poll-1, "-", row), Time: change.Time, Removed: true})
			}
			r.Watcher.Changed(e.Element, changes)
			require.NoError(b, r.Watcher.withWriteLock(b.Context(), r.Watcher.flush))
			if polls := poll + 1; polls == 100 || polls == 500 {
				b.ReportMetric(heap()-before, fmt.Sprintf("MiB-after-%dk-keys", polls))
			}
		}
	}
}
