package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
)

const asPassword = `<Measurement><Type options="password">string</Type></Measurement>`

// keys lists those of the table t.
func (e element) keys() (keys []string) {
	e.ScanRows(e.Protocol().FindParam("t"), 0, func(r engine.Row) bool {
		keys = append(keys, r.Key())
		return true
	})
	return keys
}

// shown returns all that a user can see of an element with the table t.
func (e element) shown() string {
	events, err := json.Marshal(e.Stream().Events(0, 0))
	require.NoError(e.t, err)
	return fmt.Sprint(e.rows("t"), e.keys(), e.get("body"), string(events))
}

func TestEverySecretCellIsMaskedWhateverTheSizeOfFleetAndTable(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		p := load(t, polled(hourly), table(100, "t", from(20, "@this"),
			text(101, "id", cell("id")), text(102, "code", asPassword, cell("code")), text(103, "url", cell("url"))))
		for range 1000 {
			r.add(p)
		}
		e := r.start(p)
		for round := range 3 {
			var rows []string
			for i := round * 100; i < 1000; i++ { // some rows go, and the rest get new secrets
				rows = append(rows, fmt.Sprintf(`{"id":%d,"code":"live_leak_%[2]d_%[1]d","url":"rtmp://cdn/live_leak_%[2]d_%[1]d"}`, i, round))
			}
			d.always(ok("[" + strings.Join(rows, ",") + "]"))
			e.poll()
			assert.Contains(t, e.rows("t"), "999,null,rtmp://cdn/***")
			assert.Zero(t, strings.Count(e.shown(), "leak"), "round %d", round)
		}
	})
}

func TestAKeyWithASecretHasAStandInThatNamesItsRow(t *testing.T) {
	for name, c := range map[string]struct{ field, column, a, b string }{
		"under a secret name in the key": {"id", "", `made{token='leak1'}`, `made{token='leak2'}`},
		"a secret column":                {"id", asPassword, "leak1", "leak2"},
		"read from a secret name":        {"session_key", "", "leak-0001", "leak-0002"},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				d.always(ok(fmt.Sprintf(`[{%[1]q:%[2]q,"n":17},{%[1]q:%[3]q,"n":3}]`, c.field, c.a, c.b)))
				e := r.run(polled(hourly), table(100, "t", from(20, "@this"), text(101, "id", c.column, cell(c.field)), number(102, "n", cell("n"))),
					button(152, "n", "execute", "group", 2), session(2, exchange("POST", "/set", `<Data pid="101"/>`, 0)), group(2, 2))
				keys, table := e.keys(), e.Protocol().FindParam("t")
				require.Len(t, keys, 2)
				assert.NotEqual(t, keys[0], keys[1])
				assert.Equal(t, keys[0]+",17 "+keys[1]+",3", e.rows("t"))
				assert.NotContains(t, e.rows("t"), "leak")
				assert.True(t, e.VisitRow(table, keys[1], func(row engine.Row) { assert.Equal(t, "3", row.Value(1).String()) }))
				assert.False(t, e.VisitRow(table, "***~"+strings.Repeat("0", 32), func(engine.Row) {}))

				e.set("n", "5", keys[1])
				assert.Equal(t, c.b, d.received()[1].body)
				for _, event := range e.Stream().Events(0, 0) {
					if event.Type == stream.Set {
						assert.Equal(t, keys[1], event.Key)
					}
				}

				e.Stop()
				e.Start()
				e.poll()
				assert.Equal(t, keys, e.keys(), "after a restart")
			})
		})
	}
}

func TestASiteCanAddSecretNames(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, header: "X-Pin: leak\r\n", body: `{"simPin":"leak","ping":"seen","rows":[]}`})
		p := load(t, polled(hourly), text(30, "code", from(20, "simPin")), text(31, "ping", from(20, "ping")),
			table(100, "t", from(20, "rows"), text(101, "id", cell("id"))))
		digest := p.Digest
		p.AddSecretNames(protocols.SecretNames{"pin"})
		assert.NotEqual(t, digest, p.Digest, "so that a reload restarts its elements")
		e := r.start(p)
		assert.Equal(t, []string{"null", "seen"}, []string{e.get("code"), e.get("ping")})
		assert.NotContains(t, e.shown(), "leak")
	})
}

func TestTheSecretsOfRowsThatNeverReachTheirTableAreMasked(t *testing.T) {
	const row = `{"id":"a","code":"live_leak_0001","url":"rtmp://cdn/live_leak_0001"}`
	for name, c := range map[string]struct{ session, reply string }{
		"a later page fails": {paged(), `{"rows":[` + row + `],"next":"/gone"}`},
		"its own page fails": {paged(), `{"rows":[` + row + `,{"id":"b","code":"live_leak_0002","url":"live_leak_0002` + strings.Repeat("x", 9000) + `"}]}`},
		"there is no room":   {polled(hourly), `{"rows":[` + row + `,{"id":"b","url":"` + strings.Repeat("x", 9000) + `"}]}`},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.serves(map[string]answer{"/gone": notFound, "/": ok(c.reply), "/list": ok(c.reply)})
			e := r.start(load(t, c.session, table(100, "t", from(20, "rows"),
				text(101, "id", cell("id")), text(102, "code", asPassword, cell("code")), text(103, "url", cell("url")))),
				func(s *engine.Settings) { s.MaxValues = 16 << 10 })
			require.Empty(t, e.rows("t"), name)
			assert.Contains(t, e.shown(), "rtmp://cdn/***", name)
			assert.Zero(t, strings.Count(e.shown(), "leak"), name)
		})
	}
}
