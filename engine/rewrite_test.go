package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

func TestCopyReverseKeepsCharactersWhole(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.run(text(1, "out"), button(2, "in", "copy reverse", "parameter", 1))
		e.set("in", "3-4é")
		assert.Equal(t, "é4-3", e.get("out"))
	})
}

func TestReplaceData(t *testing.T) {
	for attributes, want := range map[string]string{
		`options="0x2C;0x2E"`:                                      ".a.b.",
		`options="61-62;62-6363"`:                                  ",b,cc,",
		`options="2c;"`:                                            "ab",
		`options="2C;2E" startoffset="1" endoffset="1"`:            ",a.b,",
		`options="2C;2E;use_offset" startoffset="1" endoffset="1"`: ".a,b.",
		`options="2C;2E" startoffset="4" endoffset="2"`:            ",a,b,",
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(ok(",a,b,"))
			e := r.run(polled(hourly), button(2, "replace", "replace data "+attributes, "parameter", 20))
			e.set("replace", "1")
			assert.Equal(t, want, e.get("body"), attributes)
		})
	}
}

func TestReplaceDataOnItsOwnChangeRunsOnceAndBeforeTheExtracts(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`{"load":"5%"}`))
		e := r.run(polled(hourly), text(1, "load", from(20, "load")),
			trigger(1, "parameter", 20, "change", 1), action(1, `replace data options="25;2525"`, "parameter", 20))
		assert.Equal(t, "5%%", e.get("load"))
		e.poll()
		assert.Equal(t, "5%%", e.get("load"))
	})
}

func TestReplaceDataStopsAtTheLimit(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		body := strings.Repeat("a", 40_000)
		d.always(ok(body))
		e := r.run(polled(hourly), button(2, "replace", `replace data options="61;`+strings.Repeat("62", 1000)+`"`, "parameter", 20))
		_ = e.trySet("replace", "1") // the failure is what counts
		assert.Equal(t, "too_large", r.causes())
		assert.Equal(t, body, e.get("body"))
	})
}

func TestSetInfoChangesOneElementsArithmetic(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`[{"v":50}]`))
		p := load(t, polled(hourly), table(100, "levels", from(20, "@this"), text(101, "id", cell("@key")), number(102, "level", cell("v"))),
			button(2, "scale", `set info scale="0;100;-10;30"`, "parameter", 102), button(3, "sequence", `set info sequence="+:1"`, "parameter", 102),
			button(4, "unscale", `set info scale="-"`, "parameter", 102))
		e := r.start(p)
		for _, step := range [][2]string{{"scale", "0,10"}, {"sequence", "0,11"}, {"unscale", "0,51"}} {
			e.set(step[0], "1")
			e.poll()
			assert.Equal(t, step[1], e.rows("levels"), step[0])
		}
		assert.Equal(t, "0,50", r.start(p, func(s *engine.Settings) { s.Name = "other" }).rows("levels"))
	})
}

func TestASetIsScaledToTheDevicesRangeAndARateIsRounded(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok("0"))
		gain := interpreted(param(2, "gain", "write", "double", nil),
			`<RawType>unsigned number</RawType><Scale lowData="0" highData="255" low="-10" high="10"/><Rounding>halfUp</Rounding>`)
		rate := interpreted(number(3, "rate", `<Extract from="20" json="@this" rate="true"/>`), `<Factor>8</Factor><Decimals>1</Decimals><Rounding>down</Rounding>`)
		e := r.run(polled(hourly), gain, rate, get(2, "/gain/{id:2}", 0), group(2, 2), trigger(1, "parameter", 2, "change", 1), action(1, "execute", "group", 2))
		e.set("gain", "0")
		assert.Contains(t, d.targets(), "/gain/128")
		d.always(ok("1"))
		pass(3 * time.Second)
		e.poll()
		assert.Equal(t, "2.6", e.get("rate"))
	})
}
