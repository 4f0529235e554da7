package engine_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

func TestASavedCopyOfASecretStaysMaskedUntilTheDeviceAnswers(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`{"code": "leak/0001", "biss_key": "leak-0002", "note": "is leak-0002", "rows": [{"id": "live/leak%2F0001"}]}`))
		p := load(t, polled(hourly), text(30, "code", asPassword, from(20, "code")), with(`save="true"`, text(31, "note", from(20, "note"))),
			with(`save="true"`, table(100, "t", from(20, "rows"), text(101, "id", cell("id")))))
		keys := r.start(p).keys()
		d.always(hangsUp)
		again := r.start(p, func(s *engine.Settings) { s.Name, s.Saved = "restored", slices.Collect(maps.Values(r.disk)) })
		assert.Equal(t, "is ***?", again.get("note"))
		assert.Equal(t, keys, again.keys())
		assert.NotContains(t, again.shown(), "leak")
	})
}
