package stream

import "strings"

const (
	maxEvents  = 4096 // a power of two
	firstSlots = 16   // a power of two
	firstSize  = 1536 // holds two small polls

	// growth is large because each step copies the ring, while new memory costs nothing until it is written.
	growth = 16

	// A small ring may exceed its limit, up to maxOverflowSize bytes, to hold the records from keepFrom on.
	maxOverflowSize = 8 << 10
	overflowStep    = 512
)

// ring holds the newest records in one circular buffer, which grows as it fills. It holds no pointers, so
// the garbage collector need not scan it.
type ring struct {
	buf      []byte
	head     int    // where the next byte goes
	slots    []slot // by seq modulo their number, a power of two
	next     Seq
	count    int
	limit    int
	keepFrom Seq // the start of the second newest poll, set or pushed message
}

// slot locates a record's two parts: what Add wrote and what End wrote.
type slot struct{ data, end extent }

type extent struct{ at, size int32 }

func (r *ring) first() Seq         { return r.next - Seq(r.count) }
func (r *ring) has(seq Seq) bool   { return r.first() <= seq && seq < r.next }
func (r *ring) slot(seq Seq) *slot { return &r.slots[int(seq)&(len(r.slots)-1)] }

// distance returns how many bytes lie from one offset in the buffer to a later one.
func (r *ring) distance(from, to int) int {
	if to < from {
		to += len(r.buf)
	}
	return to - from
}

func (r *ring) used() int {
	if r.count == 0 {
		return 0
	}
	return r.distance(int(r.slot(r.first()).data.at), r.head)
}

// add stores data as record r.next.
func (r *ring) add(data []byte) {
	r.reserve(len(data))
	if r.count == len(r.slots) {
		if r.count == maxEvents {
			r.count--
		} else {
			r.reindex(max(firstSlots, 2*r.count))
		}
	}
	*r.slot(r.next) = slot{data: r.write(data)}
	r.next++
	r.count++
}

// end stores the second part of a record, unless the record is gone.
func (r *ring) end(seq Seq, data []byte) {
	if !r.has(seq) {
		return
	}
	r.reserve(len(data))
	if r.has(seq) { // making room may have dropped it
		r.slot(seq).end = r.write(data)
	}
}

// replace overwrites a part of a record with data of at most the same length.
func (r *ring) replace(part *extent, data []byte) {
	r.put(int(part.at), data)
	part.size = int32(len(data))
}

// reserve makes room for size bytes. One byte always stays free, so that a full buffer differs from an empty one.
func (r *ring) reserve(size int) {
	for r.used()+size >= len(r.buf) {
		switch {
		case len(r.buf) < r.limit:
			r.resize(min(r.limit, max(growth*len(r.buf), r.used()+size+1, firstSize)))
		case r.count == 0:
			r.resize(size + 1)
		case r.first() >= r.keepFrom && len(r.buf) < maxOverflowSize:
			r.resize(len(r.buf) + overflowStep)
		default:
			r.count--
		}
	}
}

// setLimit drops the oldest records, and frees their memory, when the ring is above its new limit.
func (r *ring) setLimit(limit int) {
	r.limit = limit
	if len(r.buf) <= limit {
		return
	}
	for r.used() >= limit && (r.first() < r.keepFrom || r.used() >= maxOverflowSize) {
		r.count--
	}
	r.resize(max(limit, r.used()+1))
	size := len(r.slots)
	for size > firstSlots && size/2 >= r.count {
		size /= 2
	}
	r.reindex(size)
}

func (r *ring) resize(size int) {
	buf, used := make([]byte, size), r.used()
	if r.count > 0 {
		tail := r.slot(r.first()).data.at
		a, b := r.bytes(extent{tail, int32(used)})
		copy(buf[copy(buf, a):], b)
		for seq := r.first(); seq < r.next; seq++ {
			s := r.slot(seq)
			s.data.at = int32(r.distance(int(tail), int(s.data.at)))
			if s.end.size > 0 {
				s.end.at = int32(r.distance(int(tail), int(s.end.at)))
			}
		}
	}
	r.buf, r.head = buf, used
}

func (r *ring) reindex(size int) {
	slots := make([]slot, size)
	for seq := r.first(); seq < r.next; seq++ {
		slots[int(seq)&(size-1)] = *r.slot(seq)
	}
	r.slots = slots
}

func (r *ring) put(at int, data []byte) {
	if n := copy(r.buf[at:], data); n < len(data) {
		copy(r.buf, data[n:])
	}
}

func (r *ring) write(data []byte) extent {
	written := extent{int32(r.head), int32(len(data))}
	r.put(r.head, data)
	r.head += len(data)
	if r.head >= len(r.buf) {
		r.head -= len(r.buf)
	}
	return written
}

// bytes returns an extent's bytes: those up to the buffer's end, and those that wrapped round.
func (r *ring) bytes(e extent) (a, b []byte) {
	a = r.buf[e.at:min(int(e.at+e.size), len(r.buf))]
	return a, r.buf[:int(e.size)-len(a)]
}

func (r *ring) read(e extent) string {
	var text strings.Builder
	text.Grow(int(e.size))
	a, b := r.bytes(e)
	text.Write(a)
	text.Write(b)
	return text.String()
}

// get returns a copy of a record that the ring has.
func (r *ring) get(seq Seq) record {
	s := r.slot(seq)
	return record{seq: seq, data: r.read(s.data), end: r.read(s.end)}
}
