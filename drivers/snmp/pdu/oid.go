package pdu

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// maxArcs is the most numbers that an OID may have (RFC 2578).
const maxArcs = 128

// OID is an object identifier, encoded. Use ParseOID to make one from dotted text.
type OID string

// Instance is the end of an OID that names a row of a table, encoded.
type Instance string

// The objects that every trap starts with.
const (
	SysUpTime   OID = "\x2b\x06\x01\x02\x01\x01\x03\x00"         // 1.3.6.1.2.1.1.3.0
	SnmpTrapOID OID = "\x2b\x06\x01\x06\x03\x01\x01\x04\x01\x00" // 1.3.6.1.6.3.1.1.4.1.0
)

// ParseOID reads dotted text, with or without a leading dot.
func ParseOID(text string) (OID, error) {
	var buffer [24]uint64
	arcs, err := parseArcs(buffer[:0], strings.TrimPrefix(text, "."))
	switch {
	case err != nil:
		return "", fmt.Errorf("%.200q is not an OID: %w", text, err)
	case len(arcs) < 2:
		return "", fmt.Errorf("%q is not an OID: it needs at least two numbers", text)
	case arcs[0] > 2 || arcs[0] < 2 && arcs[1] > 39:
		return "", fmt.Errorf("%.200q is not an OID: none starts with %d.%d", text, arcs[0], arcs[1])
	}
	arcs[1] += 40 * arcs[0]
	return OID(encodeArcs(arcs[1:])), nil
}

// MustParseOID is ParseOID for constants. It panics if text is not an OID.
func MustParseOID(text string) OID {
	oid, err := ParseOID(text)
	if err != nil {
		panic(err)
	}
	return oid
}

// ParseInstance reads dotted text such as 1.9.
func ParseInstance(text string) (Instance, error) {
	var buffer [24]uint64
	arcs, err := parseArcs(buffer[:0], text)
	if err != nil {
		return "", fmt.Errorf("%.200q is not an instance: %w", text, err)
	}
	return Instance(encodeArcs(arcs)), nil
}

func parseArcs(arcs []uint64, text string) ([]uint64, error) {
	for part := range strings.SplitSeq(text, ".") {
		arc, err := strconv.ParseUint(part, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a number from 0 to 4294967295", part)
		}
		if len(arcs) == maxArcs {
			return nil, fmt.Errorf("it has more than %d numbers", maxArcs)
		}
		arcs = append(arcs, arc)
	}
	return arcs, nil
}

func encodeArcs(arcs []uint64) string {
	out := make([]byte, 0, 64)
	for _, arc := range arcs {
		for shift := (bits.Len64(arc) - 1) / 7 * 7; shift > 0; shift -= 7 {
			out = append(out, byte(arc>>shift)|0x80)
		}
		out = append(out, byte(arc)&0x7f)
	}
	return string(out)
}

func cutArc(encoded string) (arc uint64, rest string) {
	for i := range len(encoded) {
		arc = arc<<7 | uint64(encoded[i]&0x7f)
		if encoded[i] < 0x80 {
			return arc, encoded[i+1:]
		}
	}
	return arc, ""
}

// String returns dotted text without a leading dot.
func (o OID) String() string { return string(o.AppendText(make([]byte, 0, 64))) }

// AppendText appends what String returns.
func (o OID) AppendText(to []byte) []byte {
	if o == "" {
		return to
	}
	both, rest := cutArc(string(o)) // the first two numbers are encoded as one
	first := min(both/40, 2)
	to = strconv.AppendUint(append(to, '0'+byte(first), '.'), both-40*first, 10)
	if rest == "" {
		return to
	}
	return Instance(rest).appendText(append(to, '.'))
}

// Join returns the OID of a column's cell.
func (o OID) Join(instance Instance) OID { return o + OID(instance) }

// Child returns o with one more number.
func (o OID) Child(number uint32) OID { return o + OID(encodeArcs([]uint64{uint64(number)})) }

// Under returns what follows root in o, and whether o lies below root.
func (o OID) Under(root OID) (Instance, bool) {
	if len(o) <= len(root) || o[:len(root)] != root {
		return "", false
	}
	return Instance(o[len(root):]), true
}

// Parent returns o without its last number.
func (o OID) Parent() OID {
	end := max(len(o)-1, 0)
	for end > 0 && o[end-1] >= 0x80 {
		end--
	}
	return o[:end]
}

// Compare orders OIDs number by number, as an agent does: -1, 0 or 1.
func (o OID) Compare(other OID) int { return Instance(o).Compare(Instance(other)) }

// String returns dotted text.
func (i Instance) String() string {
	arc, rest := cutArc(string(i))
	if i != "" && rest == "" {
		return strconv.FormatUint(arc, 10)
	}
	return string(i.appendText(make([]byte, 0, 64)))
}

func (i Instance) appendText(to []byte) []byte {
	for rest := string(i); rest != ""; {
		var arc uint64
		arc, rest = cutArc(rest)
		to = strconv.AppendUint(to, arc, 10)
		if rest != "" {
			to = append(to, '.')
		}
	}
	return to
}

// Compare orders instances number by number: -1, 0 or 1.
func (i Instance) Compare(other Instance) int {
	at, shorter := 0, min(len(i), len(other))
	for at < shorter && i[at] == other[at] {
		at++
	}
	if at == shorter {
		return cmp.Compare(len(i), len(other))
	}
	// The bytes differ inside one number. The number with more bytes is the greater.
	return cmp.Or(cmp.Compare(arcEnd(i, at), arcEnd(other, at)), cmp.Compare(i[at], other[at]))
}

func arcEnd(i Instance, at int) int {
	for at < len(i) && i[at] >= 0x80 {
		at++
	}
	return at
}

// Valid reports whether each number is complete, unpadded and within 64 bits. No two valid instances have the same text.
func (i Instance) Valid() bool {
	for start := 0; start < len(i); {
		end := arcEnd(i, start)
		size := end - start + 1
		if end == len(i) || i[start] == 0x80 || size > 10 || size == 10 && i[start] > 0x81 {
			return false
		}
		start = end + 1
	}
	return i != ""
}
