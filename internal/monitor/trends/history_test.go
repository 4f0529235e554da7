package trends

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// historyDevice is a device that reports levels with their times, counted from the test's start.
type historyDevice struct {
	rig
	start time.Time
}

func runHistoryDevice(t *testing.T, test func(*testing.T, historyDevice)) {
	path, err := filepath.Abs("testdata/history.xml")
	require.NoError(t, err)
	run(t, fmt.Sprintf("elements: [{name: e, protocol: %q}]", path), func(t *testing.T, r rig) { test(t, historyDevice{r, time.Now()}) })
}

// report takes words such as 7@-2h.
func (l historyDevice) report(points string) {
	var pairs []string
	for point := range strings.FieldsSeq(points) {
		level, since, _ := strings.Cut(point, "@")
		offset, err := time.ParseDuration(since)
		require.NoError(l.tb, err)
		pairs = append(pairs, fmt.Sprintf("[%s,%d]", level, l.start.Add(offset).UnixMilli()))
	}
	l.Answer("[%s]", strings.Join(pairs, ","))
}

func (l historyDevice) since(offset time.Duration) string {
	var points []string
	for _, item := range read(l.tb, l.Watcher, l.query("level", "", time.Since(l.start.Add(offset)))) {
		points = append(points, fmt.Sprintf("%s@%v", item.Value, item.Time.Sub(l.start)))
	}
	return strings.Join(points, " ")
}

func TestBackdatedValuesStandAtTheirOwnTimes(t *testing.T) {
	runHistoryDevice(t, func(t *testing.T, l historyDevice) {
		l.report("9@-9000h 1@-48h 2@-5m 3@-4m")
		l.report("2@-5m 3@-4m 4@-3m")
		l.report("5@-3m 6@-10m")
		assert.Equal(t, "1@-48h0m0s 6@-10m0s 2@-5m0s 3@-4m0s 4@-3m0s 5@-2m59.999s", l.since(-10000*time.Hour))
		assert.Equal(t, "1@-20h0m0s 6@-10m0s 2@-5m0s 3@-4m0s 4@-3m0s 5@-2m59.999s", l.since(-20*time.Hour), "in force long after it was set")
	})
}

func TestLateValuesFillAnOutage(t *testing.T) {
	runHistoryDevice(t, func(t *testing.T, l historyDevice) {
		l.report("1@-1m")
		l.Fail(time.Minute)
		l.Fleet.Get("e").Pause()
		time.Sleep(3 * time.Hour)
		l.Fleet.Get("e").Start()
		l.report("2@10s 3@30m")
		time.Sleep(time.Minute)
		assert.Equal(t, "1@-1m0s 2@10s 3@30m0s", l.since(-time.Hour))
	})
}

func TestARestartDoesNotRepeatABackdatedValue(t *testing.T) {
	runHistoryDevice(t, func(t *testing.T, l historyDevice) {
		l.report("1@-1m")
		l.Answer("[]")
		l.Restart(time.Hour)
		l.report("2@30m")
		assert.Equal(t, "1 gap 2", l.trend("level", ""))
	})
}
