package engine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

func TestOneTablesFailureOnARowsReplyLeavesTheRestFresh(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		says := func(thermal string) {
			d.answers(func(r request) answer {
				if r.target == "/" {
					return ok(`["a"]`)
				}
				return ok(thermal)
			})
		}
		perRow := func(path string) string { return `<Extract from="21" json="` + path + `" perRow="true"/>` }
		says(`{"name": "old", "fans": [1, 2], "probes": [20, 21]}`)
		e := r.run(text(20, "body"), text(21, "thermal"), get(1, "/", 20), with(`forEach="100"`, get(2, "/{id:101}", 21)), group(1, 1, 2), timer(1, hourly, 1),
			table(100, "chassis", from(20, "@this"), text(101, "id", cell("@this")), text(102, "name", from(21, "name"))),
			table(200, "fans", perRow("fans"), text(201, "fan", cell("@this"))),
			table(300, "probes", perRow("probes"), text(301, "probe", cell("@this"))))
		readAt := func(table string) (at time.Time) {
			e.ScanRows(e.Protocol().FindParam(table), 0, func(row engine.Row) bool {
				at = row.Reading(0).ReadAt
				return false
			})
			return at
		}
		first := time.Now()

		pass(time.Second)
		says(`{"name": "new", "fans": [1, 1], "probes": [20, 95]}`)
		e.poll()
		assert.Equal(t, "extract", r.causes())
		assert.Equal(t, []string{"a,new", "1? 2?", "20 95"}, []string{e.rows("chassis"), e.rows("fans"), e.rows("probes")})
		assert.WithinDuration(t, first, readAt("fans"), 0)
		assert.WithinDuration(t, time.Now(), readAt("probes"), 0)

		says(`{"name": "new", "fans": [1], "probes": [20, 20]}`)
		e.poll()
		assert.Equal(t, []string{"1", "20? 95?"}, []string{e.rows("fans"), e.rows("probes")})

		says(`{"name": `)
		e.poll()
		assert.Equal(t, []string{"a,new?", "1?", "20? 95?"}, []string{e.rows("chassis"), e.rows("fans"), e.rows("probes")})
	})
}
