package alarms

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/internal/fleet/config"
)

func TestAConditionHasOneAlarmUntilItIsCleared(t *testing.T) {
	run(t, plain, func(t *testing.T, r rig) {
		raise := func(severity Severity, text string) {
			r.Watcher.Raise("e", nil, Condition{Kind: OfLimit, Severity: severity, Text: text})
		}
		raise(config.Minor, "nearly full")
		first, version := r.only(), r.Watcher.Version()
		assert.Equal(t, OfLimit, first.Kind)

		raise(config.Minor, "fuller")
		assert.Equal(t, "fuller", r.only().Display)
		assert.Greater(t, r.Watcher.Version(), version)

		raise(config.Major, "full")
		assert.Equal(t, first.ID, r.only().ID)

		r.Watcher.Clear("e", OfLimit, "there is room")
		r.Watcher.Clear("e", OfLimit, "again")
		assert.Equal(t, "raised minor, changed major, cleared major", r.summary())
		for _, event := range r.events(Query{}) {
			assert.Equal(t, OfLimit, event.Alarm.Kind)
		}
	})
}
