package wire

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/protocols/value"
)

// maxKept is the capacity above which an emptied Buffer lets go of its memory.
const maxKept = 1 << 20

// Buffer builds frames and their parts.
type Buffer []byte

// Reset empties the buffer.
func (b *Buffer) Reset() {
	*b = (*b)[:0]
	if cap(*b) > maxKept {
		*b = nil
	}
}

// Begin starts a frame, and returns the mark to pass to End.
func (b *Buffer) Begin(kind Kind) (mark int) {
	mark = len(*b)
	*b = append(*b, 0, 0, 0, 0, byte(kind))
	return mark
}

// End completes the frame that was begun at mark.
func (b *Buffer) End(mark int) {
	binary.LittleEndian.PutUint32((*b)[mark:], uint32(len(*b)-mark-headerSize))
}

// Signal appends a whole frame that holds only numbers.
func (b *Buffer) Signal(kind Kind, numbers ...int64) {
	mark := b.Begin(kind)
	for _, n := range numbers {
		b.Int64(n)
	}
	b.End(mark)
}

// Int64 appends a number.
func (b *Buffer) Int64(n int64) { *b = binary.AppendUvarint(*b, uint64(n)) }

// Int appends a number.
func (b *Buffer) Int(n int) { b.Int64(int64(n)) }

// Duration appends a time span.
func (b *Buffer) Duration(d time.Duration) { b.Int64(int64(d)) }

// Byte appends an operation or an outcome.
func (b *Buffer) Byte(c byte) { *b = append(*b, c) }

// Bool appends a flag.
func (b *Buffer) Bool(flag bool) {
	if flag {
		b.Byte(1)
	} else {
		b.Byte(0)
	}
}

// Text appends a string.
func (b *Buffer) Text(s string) {
	b.Int(len(s))
	*b = append(*b, s...)
}

// Part appends another buffer, to be read as one Text.
func (b *Buffer) Part(part Buffer) {
	b.Int(len(part))
	*b = append(*b, part...)
}

// Value appends a value.
func (b *Buffer) Value(v value.Value) { *b = v.Encode(*b) }

// Values appends a list of values.
func (b *Buffer) Values(list []value.Value) {
	b.Int(len(list))
	to := *b
	for _, v := range list {
		to = v.Encode(to)
	}
	*b = to
}

// Decoder reads what a Buffer built. Text is cut from the input without a copy.
// After the first fault every method returns zero, and Bad reports it.
type Decoder struct {
	rest string
	bad  bool
}

// Decode starts reading data.
func Decode(data string) Decoder { return Decoder{rest: data} }

// Bad reports whether the input was malformed.
func (d *Decoder) Bad() bool { return d.bad }

// Fail marks the input as malformed.
func (d *Decoder) Fail() { d.rest, d.bad = "", true }

// More reports whether anything is left.
func (d *Decoder) More() bool { return d.rest != "" }

// Rest returns what is left, without consuming it.
func (d *Decoder) Rest() string { return d.rest }

// Byte reads an operation or an outcome.
func (d *Decoder) Byte() byte {
	if d.rest == "" {
		d.Fail()
		return 0
	}
	c := d.rest[0]
	d.rest = d.rest[1:]
	return c
}

// Bool reads a flag.
func (d *Decoder) Bool() bool { return d.Byte() != 0 }

// Int64 reads a number.
func (d *Decoder) Int64() int64 {
	if rest := d.rest; rest != "" && rest[0] < 0x80 { // most numbers take one byte
		d.rest = rest[1:]
		return int64(rest[0])
	}
	n, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		d.Fail()
		return 0
	}
	d.rest = d.rest[size:]
	return int64(n)
}

// Duration reads a time span.
func (d *Decoder) Duration() time.Duration { return time.Duration(d.Int64()) }

// Index reads a number from 0 to just below limit.
func (d *Decoder) Index(limit int) int {
	n := d.Int64()
	if n < 0 || n >= int64(limit) {
		d.Fail()
		return 0
	}
	return int(n)
}

// Count reads the length of a list that follows. Each item takes a byte at least, which bounds it.
func (d *Decoder) Count() int { return d.Index(len(d.rest)) }

// Text reads a string.
func (d *Decoder) Text() string {
	size := d.Count()
	if size > len(d.rest) {
		d.Fail()
		return ""
	}
	s := d.rest[:size]
	d.rest = d.rest[size:]
	return s
}

// Value reads a value.
func (d *Decoder) Value() value.Value {
	v, rest, ok := value.Decode(d.rest)
	d.rest = rest
	if !ok {
		d.Fail()
	}
	return v
}

// Values reads a list of values, and appends them to list.
func (d *Decoder) Values(list []value.Value) []value.Value {
	count := d.Count()
	list = slices.Grow(list, count)
	rest := d.rest // a local copy keeps the loop in registers
	for range count {
		v, after, ok := value.Decode(rest)
		if !ok {
			d.Fail()
			return list
		}
		list, rest = append(list, v), after
	}
	d.rest = rest
	return list
}
