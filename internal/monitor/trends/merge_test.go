package trends

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/monitor/trends/archive"
	"github.com/pollux-engine/pollux/protocols/value"
)

// recorded reads items such as "1=a 5=", of which the second is a gap.
func recorded(text string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for word := range strings.FieldsSeq(text) {
			item := Item{Time: timeOf(int64(word[0] - '0'))}
			if word[2:] != "" {
				item.Value = value.Text(word[2:])
			}
			if !yield(item, nil) {
				return
			}
		}
	}
}

func TestRecordingsOfSeveralNodesAreMerged(t *testing.T) {
	for name, c := range map[string]struct {
		a, b, want string
		from       int64
	}{
		"a move leaves its gap":                 {a: "1=x 2=", b: "3=x 4=y", want: "1=x 2= 3=x 4=y"},
		"there and back":                        {a: "1=x 2= 5=z", b: "3=y 4=", want: "1=x 2= 3=y 4= 5=z"},
		"a node ends its part late":             {a: "1=x 4=", b: "2=x 3=y 5=z", want: "1=x 3=y 5=z"},
		"the old node's clock is ahead":         {a: "1=x 3=y 4=", b: "2=z", want: "1=x 2=z 3=y 4=z"},
		"a move within one millisecond":         {a: "1=x 2=", b: "2=y", want: "1=x 2=y"},
		"a node that never had it":              {b: "1=x", want: "1=x"},
		"a gap starts the range":                {a: "2=", b: "3=x", from: 2, want: "2= 3=x"},
		"the range starts where two overlap":    {a: "1=x 6=", b: "3=y", from: 4, want: "4=y"},
		"the range starts at the late gap":      {a: "6=", b: "3=y", from: 6, want: "6=y"},
		"two values of the same time are given": {a: "1=x", b: "1=y", want: "1=y"},
	} {
		for _, nodes := range [][]iter.Seq2[Item, error]{{recorded(c.a), recorded(c.b)}, {recorded(c.b), recorded(c.a)}} {
			var got []string
			require.NoError(t, merge(nodes, c.from, func(p archive.Point) bool {
				got = append(got, fmt.Sprint(p.Time, "=", p.Value.String()))
				return true
			}))
			assert.Equal(t, c.want, strings.Join(got, " "), name)
		}
	}
}

func TestARecordingThatBreaksOffFailsTheMerge(t *testing.T) {
	broken := errors.New("broken")
	failing := func(yield func(Item, error) bool) { yield(Item{}, broken) }
	assert.ErrorIs(t, merge([]iter.Seq2[Item, error]{recorded("1=x"), failing}, 0, func(archive.Point) bool { return true }), broken)
}

// history is a device's changes, and what each of some nodes has recorded of them.
type history struct {
	device []archive.Point
	nodes  [3][]archive.Point
}

// drawHistory moves an element among the nodes. With overlaps, a node may end its part after the next has begun.
func drawHistory(random *rand.Rand, start int64, overlaps bool) (h history) {
	at, owner, late := start, 0, false
	for range 1 + random.IntN(20) {
		at += 2 + random.Int64N([]int64{3, 800, 5000}[random.IntN(3)])
		p := archive.Point{Time: at}
		if random.IntN(4) > 0 {
			p.Value = value.Int(random.Int64N(3))
		}
		if next := random.IntN(6); next < len(h.nodes) && next != owner && !late {
			end := archive.Point{Time: at}
			late = overlaps && random.IntN(2) == 0
			if late {
				end.Time += random.Int64N(13_000)
			}
			h.nodes[owner], owner = append(h.nodes[owner], end), next
		}
		h.device, h.nodes[owner] = append(h.device, p), append(h.nodes[owner], p)
	}
	return h
}

func record(r *Recorder, id archive.ID, points []archive.Point) {
	series := archive.NewSeries(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range points {
		r.queue = append(r.queue, archive.Sample{Series: series, Point: p})
	}
}

func readInPages(t *testing.T, r *Recorder, q Query, limit int) (all []Item) {
	for range 1000 {
		page := read(t, r, q)
		all = append(all, page[:min(limit, len(page))]...)
		if len(page) <= limit {
			return all
		}
		q.From, q.After = page[limit-1].Time, page[limit-1].Time
	}
	require.FailNow(t, "the pages do not end")
	return nil
}

func TestAnyPagingOfAMergedTrendGivesTheDevicesHistory(t *testing.T) {
	var recorders [4]*Recorder
	for i := range recorders {
		recorders[i] = newRecorder(t.TempDir())
		defer func() { assert.NoError(t, recorders[i].Close()) }()
	}
	nodes, alone, start := recorders[:3], recorders[3], time.Now().Add(-time.Hour).Truncate(time.Minute)
	for seed := range 200 {
		random, id, overlaps := rand.New(rand.NewPCG(uint64(seed), 0)), archive.ID{Element: "e", Param: seed}, seed%2 == 0
		h := drawHistory(random, start.UnixMilli(), overlaps)
		record(alone, id, h.device)
		for i, node := range nodes {
			record(node, id, h.nodes[i])
		}
		for _, step := range []time.Duration{0, time.Second, 3 * time.Second} {
			single := Query{ID: id, From: start, To: start.Add(40 * time.Second), Step: step}
			if random.IntN(2) == 0 {
				single.From = timeOf(min(h.device[random.IntN(len(h.device))].Time+random.Int64N(2), single.To.UnixMilli()))
			}
			merged, limit := single, 1+random.IntN(3)
			merged.Elsewhere = func(ctx context.Context, q Query) []iter.Seq2[Item, error] {
				first := random.IntN(2)
				return []iter.Seq2[Item, error]{nodes[1+first].own(ctx, q), nodes[2-first].own(ctx, q)}
			}
			device, whole := read(t, alone, single), read(t, nodes[0], merged)
			require.Equal(t, device, readInPages(t, alone, single, limit), "one node; seed %d, step %s", seed, step)
			require.Equal(t, whole, readInPages(t, nodes[0], merged, limit), "seed %d, step %s", seed, step)
			if !overlaps {
				require.Equal(t, device, whole, "seed %d, step %s", seed, step)
			}
		}
	}
}

func TestARecordingEndsWithItsNodesLease(t *testing.T) {
	for _, noticed := range []func(rig){func(rig) {}, func(r rig) { r.Watcher.StateChanged(r.Fleet.Get("e").Element, engine.Stopped, 0) }} {
		run(t, plain, func(t *testing.T, r rig) {
			var deadline atomic.Pointer[time.Time]
			deadline.Store(new(time.Now().Add(time.Hour)))
			r.Watcher.LimitTo(func() time.Time { return *deadline.Load() })
			r.level(1)
			lapse := time.Now().Add(time.Second).Truncate(time.Millisecond)
			deadline.Store(&lapse)
			time.Sleep(3 * time.Second)
			noticed(r)
			items := read(t, r.Watcher, r.query("level", "", time.Hour))
			require.Equal(t, "1 gap", values(items))
			assert.Equal(t, lapse.UTC(), items[1].Time)
		})
	}
}
