package ownership

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
)

const segmentPrefix = "segment."

// segmentName says which write a segment is for, so that one whose write never arrived can be recognised.
func segmentName(d document) string {
	return fmt.Sprintf("%s%s.%d.%s", segmentPrefix, d.key, d.revision, rand.Text())
}

// parseSegmentName fails on the names of earlier versions, which were only random.
func parseSegmentName(name string) (key string, revision uint64, ok bool) {
	tokens := strings.Split(name, ".")
	if len(tokens) != 5 {
		return "", 0, false
	}
	revision, err := strconv.ParseUint(tokens[3], 10, 64)
	return tokens[1] + "." + tokens[2], revision, err == nil
}

// Drop deletes the keys of those of some elements that have neither a claim nor records.
func (l *Ledger) Drop(ctx context.Context, elements []string) error {
	return bus.Explain(bus.Each(elements, func(element string) error { return l.drop(ctx, elementKey(element)) }))
}

func (l *Ledger) drop(ctx context.Context, key string) error {
	d, err := l.fetchLatest(ctx, key)
	if err != nil || d.revision == 0 || !l.view.Gone(d.Holder) {
		return err
	}
	if records, err := l.load(ctx, d); errors.Is(err, bus.ErrNoObject) || err == nil && len(records) > 0 {
		return nil
	} else if err != nil {
		return err
	}
	if len(d.Segments) > 0 { // they may go only when no claim can build on them
		revision, err := l.bus.State.Swap(ctx, key, head{}, d.revision)
		if errors.Is(err, bus.ErrChanged) {
			return nil
		} else if err != nil {
			return err
		}
		l.discard(ctx, d.Segments, nil)
		d.revision = revision
	}
	return l.bus.State.Delete(ctx, key, d.revision)
}

// Sweep deletes what failures have left behind: segments that no document has, and the empty keys of elements that are
// not among those in use. It is safe beside any write.
func (l *Ledger) Sweep(ctx context.Context, inUse iter.Seq[string]) error {
	names, err := l.bus.Objects.Names(ctx)
	if err != nil {
		return bus.Explain(err)
	}
	for _, name := range names { // one at a time, as nobody waits for it
		unused, err := l.isUnused(ctx, name)
		if err == nil && unused {
			err = l.bus.Objects.Delete(ctx, name)
		}
		if err != nil {
			return bus.Explain(err)
		}
	}
	return l.bus.State.EachOther(ctx, elementPrefix, inUse, func(key string) error { return l.drop(ctx, key) })
}

// isUnused reports whether an object is a segment that no document has, or can come to have.
func (l *Ledger) isUnused(ctx context.Context, name string) (bool, error) {
	if !strings.HasPrefix(name, segmentPrefix) {
		return false, nil
	}
	key, builtOn, ok := parseSegmentName(name)
	if !ok {
		return l.bus.Objects.IsMarker(ctx, name)
	}
	d, err := l.fetchLatest(ctx, key)
	return d.revision > builtOn && !slices.ContainsFunc(d.Segments, func(s segment) bool { return s.Name == name }), err
}
