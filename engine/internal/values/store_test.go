package values

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/protocols/value"
)

func TestAPolledValueIsStaleWhileItsExchangeHasFailedOrIsOverdueOrTheElementIsStopped(t *testing.T) {
	r := newRig(t)
	r.poll("level", 5, Reply{})
	_, err := r.writer.Set(r.param("note"), value.Text("mine"), false, time.Time{})
	require.NoError(t, err)
	assert.Equal(t, []string{"level=5", "note=mine"}, r.flushed())

	r.MarkFailed(r.exchange, false)
	assert.Equal(t, []string{"level=5?", "rate=?"}, r.flushed(), "also what it has never filled, but not the element's own value")
	r.poll("level", 5, Reply{})
	assert.Equal(t, []string{"level=5", "rate="}, r.flushed())

	assert.True(t, r.MarkOverdue(r.exchange, r.context.Now))
	assert.False(t, r.MarkOverdue(r.exchange, r.context.Now), "nothing is new the second time")
	assert.Equal(t, "5?", r.show("level"))
	r.ClearOverdue(r.exchange)
	assert.Equal(t, "5", r.show("level"))

	r.Stop()
	assert.Equal(t, "5?", r.show("level"))
	assert.Equal(t, "mine", r.show("note"))
}

func TestASavedValueIsStaleAfterARestartUntilItsOperationSucceeds(t *testing.T) {
	r := newRig(t)
	r.poll("level", 5, Reply{})
	r.poll("level", 5, Reply{})
	r.Flush()
	require.Equal(t, []Saved{{Param: 1, Value: value.Int(5), Operations: map[int]OperationID{1: {Kind: "read"}}}}, r.saved, "it is saved once")

	r = newRig(t, r.saved...)
	assert.Equal(t, "5?", r.show("level"))
	r.poll("level", 5, Reply{})
	assert.Equal(t, "5", r.show("level"))
}

func TestRates(t *testing.T) {
	for name, c := range map[string]struct {
		from, to  int64
		wraps     bool
		restarted bool
		failed    bool
		want      string
	}{
		"a rise":                        {from: 10, to: 25, want: "15"},
		"a fall":                        {from: 25, to: 10},
		"a wrap":                        {from: math.MaxUint32 - 4, to: 10, wraps: true, want: "15"},
		"a wrap by over half the range": {from: 11, to: 10, wraps: true, want: "4294967295"},
		"a restart":                     {from: math.MaxUint32 - 4, to: 10, wraps: true, restarted: true},
		"a rise across a restart":       {from: 10, to: 25, restarted: true},
		"a rise across a failed poll":   {from: 10, to: 25, failed: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if c.wraps {
				r.context.Counters32 = r.exchange.Readings
			}
			r.poll("rate", c.from, Reply{})
			assert.Empty(t, r.show("rate"), "one reading gives no rate")
			if c.failed {
				r.MarkFailed(r.exchange, false)
			}
			r.poll("rate", c.to, Reply{Restarted: c.restarted})
			assert.Equal(t, c.want, r.show("rate"))
			r.poll("rate", c.to+7, Reply{})
			assert.Equal(t, "7", r.show("rate"))
		})
	}
}

func TestAFillThatIsRefusedChangesNothing(t *testing.T) {
	for rows, want := range map[string]string{
		"c=up c=down":                          `table ports: row 2 repeats the key "c"`,
		"c=up =down":                           "table ports: row 2 has no key in column port",
		"c=" + strings.Repeat("x", 2*maxBytes): "more memory than max_values allows",
	} {
		r := newRig(t)
		require.NoError(t, r.writeRows("a=up b=down", true))
		r.Flush()
		assert.ErrorContains(t, r.writeRows(rows, true), want)
		assert.Equal(t, "a=up b=down", r.rows())
		assert.Empty(t, r.flushed())
		assert.NoError(t, r.Budget().Audit())
	}
}

func TestATableBehavesAsAnOrderedMapAndCountsItsBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, states := newRig(t), map[string]string{}
		var order []string
		someKeys := rapid.SliceOfDistinct(rapid.SampledFrom(strings.Fields("a b c d e")), rapid.ID)
		write := func(t *rapid.T, replace bool) {
			var rows []string
			for _, key := range someKeys.Draw(t, "keys") {
				states[key] = rapid.StringMatching("[a-z]{1,9}").Draw(t, "state")
				rows = append(rows, key+"="+states[key])
				if !slices.Contains(order, key) {
					order = append(order, key)
				}
			}
			require.NoError(t, r.writeRows(strings.Join(rows, " "), replace))
		}
		t.Repeat(map[string]func(*rapid.T){
			"write":   func(t *rapid.T) { write(t, false) },
			"replace": func(t *rapid.T) { order = nil; write(t, true) },
			"delete": func(t *rapid.T) {
				keys := someKeys.Draw(t, "keys")
				r.writer.DeleteRows(r.param("ports"), keys)
				order = slices.DeleteFunc(order, func(key string) bool { return slices.Contains(keys, key) })
			},
			"": func(t *rapid.T) {
				var want []string
				for _, key := range order {
					want = append(want, key+"="+states[key])
				}
				require.Equal(t, strings.Join(want, " "), r.rows())
				require.NoError(t, r.Budget().Audit())
			},
		})
	})
}

func TestARemovedRowCountsAndStaysReadableWhileQueuedWorkHoldsIt(t *testing.T) {
	r, long := newRig(t), strings.Repeat("x", maxBytes*2/3)
	require.NoError(t, r.writeRows("a="+long, true))
	r.context.Row = RowRef{r.param("ports"), "a"}
	held := r.writer.LastKnownRow()
	r.Budget().Hold(0, held)
	r.Budget().Hold(0, held)
	r.writer.DeleteRows(r.param("ports"), []string{"a"})

	r.context.OwnRow = held
	assert.Equal(t, long, r.writer.LastKnownCell(r.param("state")).String())
	r.Budget().Release(0, held)
	assert.ErrorIs(t, r.writeRows("b="+long, true), ErrNoRoom)
	r.Budget().Release(0, held)
	assert.NoError(t, r.writeRows("b="+long, true))
	assert.NoError(t, r.Budget().Audit())
}

func TestAReaderSeesATableBeforeOrAfterAFillAndNeverBetween(t *testing.T) {
	r, fills := newRig(t), []string{"a=1 b=1 c=1", "c=2 d=2"}
	require.NoError(t, r.writeRows(fills[0], true))
	var reader sync.WaitGroup
	reader.Go(func() {
		for range 500 {
			assert.Contains(t, fills, r.rows())
		}
	})
	for i := range 500 {
		assert.NoError(t, r.writeRows(fills[i%2], true))
	}
	reader.Wait()
}
