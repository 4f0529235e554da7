package qactions_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/protocols/value"
)

func (e *element) fill(rows int) *element {
	for i := range rows {
		key := strconv.Itoa(i)
		e.keys, e.rows[key] = append(e.keys, key), []value.Value{value.Text(key), value.Text("x"), value.Int(1)}
	}
	return e
}

func TestLoopsOverRowsTakeFewRoundTrips(t *testing.T) {
	pool := inProcess(t)
	for _, step := range []string{
		`p.getRow(100, i)`, `p.getCell(103, i)`, `p.setCell(103, i, 2)`, `p.getParameter(11)`, `p.rowCount(100)`,
		`p.setRow(100, i, {speed: p.getCell(103, i) + 1})`, `p.exists(100, "n" + i) || p.addRow(100, ["n" + i])`,
	} {
		e := usual(t, `const p = protocol; for (let i = 0; i < 1000; i++) `+step).on(pool).fill(1000)
		require.NoError(t, e.fire("a"))
		assert.Less(t, e.reads, 30, step)
	}
}

func TestAFewReadsDoNotCopyALargeTable(t *testing.T) {
	e := usual(t, `for (let i = 0; i < 50; i++) protocol.setCell(103, i, protocol.getRow(100, i + 1)[2] + 1)`).on(inProcess(t)).fill(100_000)
	require.NoError(t, e.fire("a"))
	assert.Zero(t, e.scans)
	assert.Equal(t, value.Int(2), e.rows["49"][2])
}

func TestANewRowIsReadWithItsDefaults(t *testing.T) {
	speed := strings.Replace(param(102, "speed", "double"), "</Interprete>", "<DefaultValue>7</DefaultValue></Interprete>", 1)
	e := load(t, files(param(1, "a", "string")+param(10, "out", "string")+table(100, "ports", param(101, "id", "string"), speed), scripts(
		`if (!protocol.exists(100, "k")) protocol.addRow(100, "k"); protocol.setParameter("out", protocol.getCell(102, "k"))`))).on(inProcess(t))
	require.NoError(t, e.fire("a"))
	assert.Equal(t, "7", e.out())
}

// readTrips runs trigger a, and counts the round trips for values. The script logs before each read.
func readTrips(t *testing.T, e *element) (trips int) {
	e.calls = nil
	logged := 0
	e.onRead = func() {
		if len(e.calls) > logged {
			trips, logged = trips+1, len(e.calls)
		}
	}
	require.NoError(t, e.fire("a"))
	return trips
}

func TestLaterRunsPrefetchWhatTheFirstAskedFor(t *testing.T) {
	e := usual(t, `for (const id of [1, 11, 12]) { protocol.log(id); protocol.getParameter(id) }`).on(inProcess(t))
	assert.Equal(t, 2, readTrips(t, e))
	assert.Zero(t, readTrips(t, e))
}

func TestManyParametersAreFetchedTogether(t *testing.T) {
	var params strings.Builder
	for id := 1000; id < 2000; id++ {
		params.WriteString(param(id, fmt.Sprint("p", id), "string"))
	}
	e := load(t, files(usualParams()+params.String(), scripts(
		`let size = 0; for (let id = 1000; id < 2000; id++) { size += protocol.getParameter(id)?.length ?? 0; protocol.log(id) } protocol.setParameter("out", size)`))).on(inProcess(t))
	e.values[e.ParamByID(1500)], e.values[e.ParamByID(1999)] = value.Text(strings.Repeat("x", 100_000)), value.Text("y")
	assert.Less(t, readTrips(t, e), 10)
	assert.Equal(t, "100001", e.out())
}

// Firing a trigger sends the buffered writes and forgets all that was read, so a script that does it after every
// step sees the host itself.
func TestCachingCannotBeSeen(t *testing.T) {
	pool := inProcess(t)
	key := rapid.SampledFrom([]string{`"0"`, `1`, `"2"`, `"n"`, `""`})
	cell := rapid.SampledFrom([]string{`undefined`, `null`, `"07"`, `2.5`, `"x"`, `true`})
	forms := []string{ // # is a key and ? a cell
		"p.getRow(100, #)", "p.getCell(103, #)", "p.exists(100, #)", "p.rowCount(100)", "p.getKeys(100)", "p.getColumn(102)",
		"p.setCell(102, #, ?)", "p.setCell(103, #, ?)", "p.setRow(100, #, [, ?, ?])", "p.addRow(100, [#, ?])", "p.deleteRow(100, [#, #])",
		"p.fillArray(100, [[#, ?], [#, ?, ?]])", "p.fillArrayNoDelete(100, [[#, ?, ?], [#]])",
		"p.getKeysForIndex(102, ?)", "p.getKeysForIndex(103, ?)",
		"p.setParameter(11, ?)", "p.setParameter(12, ?)", "p.getParameters([11, 12, 10, 2, 3])",
	}
	rapid.Check(t, func(t *rapid.T) {
		var steps strings.Builder
		for _, form := range rapid.SliceOfN(rapid.SampledFrom(forms), 10, 40).Draw(t, "steps") {
			for strings.ContainsAny(form, "#?") {
				form = strings.Replace(strings.Replace(form, "#", key.Draw(t, "key"), 1), "?", cell.Draw(t, "cell"), 1)
			}
			fmt.Fprintf(&steps, "() => %s,", form)
		}
		script := `const p = protocol; p.setParameter("out", JSON.stringify([` + steps.String() +
			`].map(step => { if (p.getTriggerParameter() == 2) p.checkTrigger(7); try { return step() } catch (e) { return e.message } })))`
		c := usual(t, script, script)
		cached, direct := c.on(pool).fill(3), c.on(pool).fill(3)
		require.NoError(t, cached.fire("a"))
		require.NoError(t, direct.fire("b"))
		require.Equal(t, direct.out(), cached.out())
		require.Equal(t, direct.keys, cached.keys)
		require.Equal(t, direct.rows, cached.rows)
	})
}
