// Package pdu holds SNMP's data: OIDs, values, bindings, PDUs and the messages around them.
//
// Everything stays in its encoded form (BER), as a slice of the datagram that it came in, so reading a reply allocates
// nothing. gosnmp's decoder takes three times as long as all the rest of a table's poll; the tests check both
// directions against it.
package pdu

import "math/bits"

const tagSequence = 0x30

// cut splits the first encoded item from data.
func cut(data string) (tag byte, content, rest string, ok bool) {
	size, start, ok := header(data)
	if !ok || size > len(data)-start {
		return 0, "", "", false
	}
	return data[0], data[start : start+size], data[start+size:], true
}

// header returns the size that the first item of data claims for its content, and where that content starts.
func header(data string) (size, start int, ok bool) {
	if len(data) < 2 {
		return 0, 0, false
	}
	if data[1] < 0x80 {
		return int(data[1]), 2, true
	}
	start = 2 + int(data[1]&0x7f)
	if start == 2 || start > len(data) { // SNMP forbids the indefinite length
		return 0, 0, false
	}
	for i := 2; i < start; i++ {
		size = size<<8 | int(data[i])
		if size > MaxMessage {
			return 0, 0, false
		}
	}
	return size, start, true
}

// fields reads the items of a sequence in order. After a mismatch it returns zero values, and failed is set.
type fields struct {
	rest   string
	failed bool
}

func (f *fields) next(want byte) string {
	tag, content, rest, ok := cut(f.rest)
	if !ok || tag != want {
		f.rest, f.failed = "", true
		return ""
	}
	f.rest = rest
	return content
}

func (f *fields) octets() string { return f.next(byte(OctetString)) }

// int32 also takes 2^31 to 2^32-1, which some senders use for ids, as the negative number with the same bits.
func (f *fields) int32() int32 {
	n, ok := signed(f.next(byte(Integer)))
	if !ok || n < -1<<31 || n >= 1<<32 {
		f.failed = true
	}
	return int32(n)
}

func (f *fields) complete() bool { return !f.failed && f.rest == "" }

func signed(content string) (n int64, ok bool) {
	if content == "" {
		return 0, false
	}
	n = int64(int8(content[0]))
	for i := 1; i < len(content); i++ {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(content[i])
	}
	return n, true
}

// unsigned does not require the zero byte that belongs before a high bit, because many agents leave it out.
func unsigned(content string) (n uint64, ok bool) {
	for i := range len(content) {
		if n>>56 != 0 {
			return 0, false
		}
		n = n<<8 | uint64(content[i])
	}
	return n, content != ""
}

// itemSize returns the encoded size of an item with so many bytes of content.
func itemSize(content int) int {
	if content < 0x80 {
		return 2 + content
	}
	return 2 + (bits.Len(uint(content))+7)/8 + content
}

func appendHeader(to []byte, tag byte, content int) []byte {
	if content < 0x80 {
		return append(to, tag, byte(content))
	}
	digits := (bits.Len(uint(content)) + 7) / 8
	return appendDigits(append(to, tag, 0x80|byte(digits)), uint64(content), digits)
}

func appendItem(to []byte, tag byte, content string) []byte {
	return append(appendHeader(to, tag, len(content)), content...)
}

// appendDigits appends the lowest count bytes of n, the highest of them first.
func appendDigits(to []byte, n uint64, count int) []byte {
	for i := count - 1; i >= 0; i-- {
		to = append(to, byte(n>>(8*i)))
	}
	return to
}

func signedSize(n int64) int { return bits.Len64(uint64(n^n>>63))/8 + 1 }

func appendInteger(to []byte, n int32) []byte {
	size := signedSize(int64(n))
	return appendDigits(append(to, byte(Integer), byte(size)), uint64(n), size)
}
