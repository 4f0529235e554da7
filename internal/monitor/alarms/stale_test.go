package alarms

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// unreadable makes the device answer with an error page for longer than the element's timeout.
func (r rig) unreadable() {
	r.Answer("<html>Upgrade failed</html>")
	time.Sleep(6 * time.Second)
}

func (r rig) kinds() string {
	var list []string
	for _, e := range r.events(Query{}) {
		list = append(list, strings.TrimSpace(string(e.Type)+" "+string(e.Alarm.Kind)+" "+e.Comment))
	}
	return strings.Join(list, ", ")
}

func TestStaleValuesHaveOneAlarm(t *testing.T) {
	run(t, plain, func(t *testing.T, r rig) {
		r.level(20)
		r.unreadable()
		alarm := r.only()
		assert.Equal(t, OfStale, alarm.Kind)
		assert.Equal(t, config.Major, r.Watcher.Severity("e"))
		assert.Contains(t, alarm.Display, "extract: parameter 1 (reply): ")
		_, events, err := r.Watcher.Exchange(t.Context(), Filter{}, alarm.ID, "")
		require.NoError(t, err)
		assert.Contains(t, events[len(events)-3].Body, "Upgrade failed")
		r.level(20)
		assert.Equal(t, "raised stale, cleared stale", r.kinds())
	})
}

func TestTheStaleAlarmGivesWayToTheTimeout(t *testing.T) {
	run(t, plain, func(t *testing.T, r rig) {
		r.unreadable()
		r.Fail(time.Minute)
		r.Restart(time.Minute)
		r.Fail(time.Minute)
		r.unreadable()
		assert.Equal(t, "raised stale, raised timeout, cleared stale the element is in timeout, cleared timeout, raised stale", r.kinds())
	})
}

func TestTheStaleAlarmOutlastsRestartsUntilAGoodReading(t *testing.T) {
	run(t, plain, func(t *testing.T, r rig) {
		r.unreadable()
		id := r.only().ID
		r.Restart(time.Minute)
		r.unreadable()
		r.Reload(withRules(`{kind: stale, severity: critical}`))
		assert.Equal(t, config.Critical, r.only().Severity)
		r.unreadable()
		assert.Equal(t, id, r.only().ID)
		r.Restart(time.Minute)
		r.level(20)
		assert.Equal(t, "raised stale, changed stale, cleared stale", r.kinds())
	})
}

func TestTheStaleAlarmEndsWithThePolling(t *testing.T) {
	for yaml, why := range map[string]string{
		"elements: [{name: e, state: paused}]":       "the element was paused",
		"elements: [{name: e, state: stopped}]":      "the element was stopped",
		withRules(`{kind: stale, monitored: false}`): "no longer monitored",
	} {
		run(t, plain, func(t *testing.T, r rig) {
			r.unreadable()
			r.Reload(yaml)
			r.unreadable()
			assert.Equal(t, "raised stale, cleared stale "+why, r.kinds())
		})
	}
}

func TestATemplateGivesTheStaleAlarmItsSeverity(t *testing.T) {
	rules := `{parameter: "*", monitored: false}, {kind: stale, severity: minor}, {kind: stale, protocol: Other, severity: critical}`
	run(t, withRules(rules), func(t *testing.T, r rig) {
		r.unreadable()
		assert.Equal(t, config.Minor, r.only().Severity)
	})
}

func TestRowMatchesTheDisplayKeyToo(t *testing.T) {
	run(t, withRules(`{parameter: errors, row: "spare *", monitored: false}, {parameter: errors, row: c, monitored: false}`), func(t *testing.T, r rig) {
		named := func(a, b string) {
			r.Answer(`{"ports": [{"id": "a", "errors": 9, "name": %q}, {"id": "b", "errors": 9, "name": %q}, {"id": "c", "errors": 9, "name": "x"}]}`, a, b)
		}
		named("uplink", "spare 1")
		assert.Equal(t, "errors a major", r.active())
		r.Restart(time.Second)
		named("uplink", "spare 1")
		named("spare 2", "camera")
		assert.Equal(t, "raised errors a major, cleared errors a major, raised errors b major", r.summary())
	})
}
