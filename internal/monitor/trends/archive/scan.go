package archive

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb/chunkenc"

	"github.com/pollux-engine/pollux/protocols/value"
)

// Scan visits a trend's changes between two times, both included, until visit returns false.
// The value that was already in force at from comes first, with the earlier time at which it came into force.
func (a *Archive) Scan(ctx context.Context, id ID, from, to int64, visit func(Point) bool) error {
	var inForce Point
	started, more := false, true
	start := func() {
		started = true
		if !inForce.Value.IsEmpty() {
			more = visit(inForce)
		}
	}
	err := a.scanStored(ctx, []string{id.name(), outageName}, from-lookBack, to, func(p Point) bool {
		if !started && p.Time > from {
			start()
		}
		if p.Value == inForce.Value && p.Exception == inForce.Exception {
			return more
		}
		inForce = p
		started = started || p.Time == from
		if started && more {
			more = visit(p)
		}
		return more
	})
	if err == nil && !started && from <= time.Now().UnixMilli() { // nothing is in force in the future
		start()
	}
	return err
}

// cursor is a position in one part of a trend.
type cursor struct {
	chunkenc.Iterator
	part int
}

// scanStored visits the points of the named trends as they are stored, merged by time.
func (a *Archive) scanStored(ctx context.Context, names []string, from, to int64, visit func(Point) bool) error {
	a.opened.RLock()
	defer a.opened.RUnlock()
	if a.db == nil {
		return errors.New("the trends are not open; the log says why")
	}
	querier, err := a.db.Querier(from, to)
	if err != nil {
		return err
	}
	defer querier.Close()
	r := reader{words: map[int]chunkenc.Iterator{}}
	for _, name := range names {
		if err := r.add(querier.Select(ctx, false, nil, matcher(name))); err != nil {
			return err
		}
	}
	for len(r.cursors) > 0 && r.err == nil && ctx.Err() == nil {
		if !visit(r.next()) {
			break
		}
	}
	return errors.Join(r.err, ctx.Err())
}

// reader merges the parts of trends.
type reader struct {
	cursors []cursor                  // each stands on a point that has not been read
	words   map[int]chunkenc.Iterator // by part
	err     error
}

func (r *reader) add(set storage.SeriesSet) error {
	for set.Next() {
		part, err := strconv.Atoi(set.At().Labels().Get(partLabel))
		if err != nil {
			return err
		}
		if samples := set.At().Iterator(nil); part > formPart {
			r.words[part] = samples
		} else if r.found(samples, samples.Next()) {
			r.cursors = append(r.cursors, cursor{samples, part})
		}
	}
	return set.Err()
}

func (r *reader) found(samples chunkenc.Iterator, kind chunkenc.ValueType) bool {
	if kind == chunkenc.ValNone {
		r.err = errors.Join(r.err, samples.Err())
	}
	return kind != chunkenc.ValNone
}

func (r *reader) next() Point {
	first := 0
	for i, c := range r.cursors {
		if c.AtT() < r.cursors[first].AtT() {
			first = i
		}
	}
	c := r.cursors[first]
	t, stored := c.At()
	if !r.found(c.Iterator, c.Next()) {
		r.cursors = append(r.cursors[:first], r.cursors[first+1:]...)
	}
	if c.part < formPart {
		return Point{Time: t, Value: value.Float(unscale(stored, c.part))}
	}
	return decodePoint(t, stored, func(part int) (float64, bool) {
		samples := r.words[part]
		if samples == nil || !r.found(samples, samples.Seek(t)) {
			return 0, false
		}
		at, word := samples.At()
		return word, at == t
	})
}
