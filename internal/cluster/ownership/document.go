package ownership

import (
	"context"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// largestTail is how many bytes of records a head holds before they move to a segment.
const largestTail = 16 << 10

// The keys of elements start with elementPrefix, and those of the kinds that have no owner with fleetWide.
const (
	elementPrefix = "element."
	fleetWide     = "fleet."
)

// head is the value of a document's key. The claim and the records change in one compare-and-set, so a node that has
// lost its claim can never write to the document.
type head struct {
	Holder   lease.Holder   `json:"holder,omitzero"`
	Segments []segment      `json:"segments,omitempty"` // the oldest first
	Tail     []store.Record `json:"tail,omitempty"`     // newer than the segments
}

// segment is an immutable object of records. Each segment is over twice the size of the next, so the cost of a write
// depends on what it changes, and not on the size of a saved table.
type segment struct {
	Name string `json:"name"`
	Size int    `json:"size"`
}

// document is the records of one element or one fleet-wide kind, as of a revision.
type document struct {
	key      string
	revision uint64
	head
	uncertain bool // it is not known whether the claim, or its release, arrived
}

func elementKey(name string) string { return elementPrefix + bus.Token(name) }
func kindKey(kind string) string    { return fleetWide + bus.Token(kind) }

// fetch reads a document's head. For fleet-wide records it asks the leader: they are read only once after each change,
// so a lagging replica would leave a revoked token valid, or make a new element look deleted.
func (s *Store) fetch(ctx context.Context, key string) (d document, err error) {
	d.key = key
	if strings.HasPrefix(key, fleetWide) {
		return s.fetchLatest(ctx, key)
	}
	d.revision, err = s.bus.State.Get(ctx, key, &d.head)
	return d, err
}

func (s *Store) fetchLatest(ctx context.Context, key string) (d document, err error) {
	d.key = key
	d.revision, err = s.bus.State.Latest(ctx, key, &d.head)
	return d, err
}

// load returns a document's records.
func (s *Store) load(ctx context.Context, d document) ([]store.Record, error) {
	var all []store.Record
	for _, seg := range d.Segments {
		var records []store.Record
		if err := s.bus.Objects.Get(ctx, seg.Name, &records); err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return present(append(all, d.Tail...)), nil
}

// present returns the records that a series of writes leaves.
func present(writes []store.Record) []store.Record {
	return slices.DeleteFunc(store.Latest(writes), func(r store.Record) bool { return r.Data == nil })
}

// write adds records to a document and sets its holder. It returns bus.ErrChanged if the document has changed since d
// was read.
func (s *Store) write(ctx context.Context, d document, holder lease.Holder, records []store.Record) (document, error) {
	next, err := s.extend(ctx, d, records)
	if err != nil {
		return d, err
	}
	next.Holder = holder
	revision, err := s.bus.State.Swap(ctx, d.key, next, d.revision)
	if bus.Refused(err) {
		s.discard(ctx, next.Segments, d.Segments)
	}
	if err != nil {
		return d, err
	}
	s.discard(ctx, d.Segments, next.Segments)
	return document{key: d.key, revision: revision, head: next}, nil
}

func (s *Store) extend(ctx context.Context, d document, records []store.Record) (head, error) {
	h := d.head
	h.Tail = h.compact(slices.Concat(h.Tail, records))
	size := sizeOf(h.Tail)
	if size <= largestTail {
		return h, nil
	}
	for n := len(h.Segments); n > 0 && h.Segments[n-1].Size <= 2*size; n-- {
		var older []store.Record
		if err := s.bus.Objects.Get(ctx, h.Segments[n-1].Name, &older); err != nil {
			return h, err
		}
		h.Segments = h.Segments[:n-1]
		h.Tail = h.compact(append(older, h.Tail...))
		size = sizeOf(h.Tail)
	}
	if size <= largestTail {
		return h, nil
	}
	added := segment{Name: segmentName(d), Size: size}
	err := s.bus.Objects.Put(ctx, added.Name, h.Tail)
	return head{Segments: slices.Concat(h.Segments, []segment{added})}, err
}

// compact keeps deletions only while there is a segment that they may apply to.
func (h head) compact(writes []store.Record) []store.Record {
	if len(h.Segments) == 0 {
		return present(writes)
	}
	return store.Latest(writes)
}

func sizeOf(records []store.Record) (size int) {
	const framing = 48
	for _, r := range records {
		size += framing + len(r.Owner) + len(r.Kind) + len(r.Key) + len(r.Data)
	}
	return size
}

func (s *Store) discard(ctx context.Context, segments, except []segment) {
	for _, seg := range segments {
		if !slices.Contains(except, seg) {
			_ = s.bus.Objects.Delete(ctx, seg.Name) // on failure Sweep deletes it
		}
	}
}
