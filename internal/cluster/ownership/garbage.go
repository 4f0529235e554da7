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

// segmentName returns a name that holds the document's key and revision, so that Sweep can recognise the segment of a
// write that never arrived.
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

// Drop deletes the keys of the given elements that have neither a claim nor records.
func (s *Store) Drop(ctx context.Context, elements []string) error {
	return bus.Explain(bus.Each(elements, func(element string) error { return s.drop(ctx, elementKey(element)) }))
}

func (s *Store) drop(ctx context.Context, key string) error {
	d, err := s.fetchLatest(ctx, key)
	if err != nil || d.revision == 0 || !s.view.Gone(d.Holder) {
		return err
	}
	if records, err := s.load(ctx, d); errors.Is(err, bus.ErrNoObject) || err == nil && len(records) > 0 {
		return nil
	} else if err != nil {
		return err
	}
	if len(d.Segments) > 0 { // empty the head first, so that no new claim refers to the segments
		revision, err := s.bus.State.Swap(ctx, key, head{}, d.revision)
		if errors.Is(err, bus.ErrChanged) {
			return nil
		} else if err != nil {
			return err
		}
		s.discard(ctx, d.Segments, nil)
		d.revision = revision
	}
	return s.bus.State.Delete(ctx, key, d.revision)
}

// Sweep deletes what failures have left behind: segments that no document refers to, and the empty keys of elements
// that are not in use. It is safe to run concurrently with any write.
func (s *Store) Sweep(ctx context.Context, inUse iter.Seq[string]) error {
	names, err := s.bus.Objects.Names(ctx)
	if err != nil {
		return bus.Explain(err)
	}
	for _, name := range names { // one at a time, as nobody waits for it
		unused, err := s.isUnused(ctx, name)
		if err == nil && unused {
			err = s.bus.Objects.Delete(ctx, name)
		}
		if err != nil {
			return bus.Explain(err)
		}
	}
	return s.bus.State.EachOther(ctx, elementPrefix, inUse, func(key string) error { return s.drop(ctx, key) })
}

// isUnused reports whether an object is a segment that no document refers to, now or later.
func (s *Store) isUnused(ctx context.Context, name string) (bool, error) {
	if !strings.HasPrefix(name, segmentPrefix) {
		return false, nil
	}
	key, builtOn, ok := parseSegmentName(name)
	if !ok {
		return s.bus.Objects.IsMarker(ctx, name)
	}
	d, err := s.fetchLatest(ctx, key)
	return d.revision > builtOn && !slices.ContainsFunc(d.Segments, func(seg segment) bool { return seg.Name == name }), err
}
