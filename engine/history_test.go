package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols"
)

// ages returns the changes since it was last called, each with its age, and with ! unless it is backdated.
func (r *rig) ages() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var heard []string
	for _, c := range r.changes {
		if text := fmt.Sprintf("%s%s=%s@%v", c.Param.Name, c.Key, c.Value, time.Since(c.Time)); c.Backdated {
			heard = append(heard, text)
		} else if !c.Filled {
			heard = append(heard, text+"!")
		}
	}
	r.changes = nil
	return strings.Join(heard, " ")
}

func TestASetWithATimestamp(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.start(load(t, number(10, "level"), number(11, "copy"), qaction(10, 10, `protocol.setParameter("copy", protocol.getParameter(10))`),
			table(100, "ports", "", text(101, "id"), number(102, "speed")),
			script(1, "run", `const p = protocol, ago = minutes => new Date(Date.now() - minutes * 60000); eval(p.getParameter(1))`)),
			func(s *engine.Settings) {
				s.Watch = func(p *protocols.Param) bool { return p.Numeric }
			})
		for _, step := range [][2]string{
			{`p.setParameter("level", 1, ago(9))`, "level=1@9m0s copy=1@0s!"},
			{`p.setParameters({level: 1}, +ago(8))`, "level=1@8m0s"},
			{`p.setParameters([10, 11], [1, 2], [ago(7), ago(6)])`, "level=1@7m0s copy=2@6m0s"},
			{`p.setParameter("copy", 3, ago(-60))`, "copy=3@0s"},
			{`p.fillArray(100, [["a", 1], ["b", 1]], ago(5))`, "speeda=1@5m0s speedb=1@5m0s"},
			{`p.setCell("speed", "a", 2, ago(4)); p.setRow(100, "b", {speed: 1}, ago(3))`, "speeda=2@4m0s speedb=1@3m0s"},
			{`p.fillArray(100, [["a", 3]], ago(2)); p.addRow(100, ["c", 4], ago(1))`, "speeda=3@2m0s speedb=1@0s! speedc=4@1m0s"},
			{`p.setParameter("copy", 4)`, "copy=4@0s!"},
		} {
			e.set("run", step[0])
			assert.Equal(t, step[1], r.ages(), step[0])
		}
		assert.Equal(t, 9*time.Minute, time.Since(e.Reading(e.Protocol().FindParam("level")).ChangedAt))
		assert.Empty(t, r.causes())
	})
}
