package value

import "encoding/binary"

// Encode appends v in the compact form that Decode reads. The form passes between the parts of one
// running program and may change, so it is not for storage.
func (v Value) Encode(to []byte) []byte {
	to = append(to, byte(v.kind))
	switch v.kind {
	case KindText:
		return append(binary.AppendUvarint(to, uint64(len(v.text))), v.text...)
	case KindInt, KindUint, KindFloat:
		return binary.LittleEndian.AppendUint64(to, v.bits)
	}
	return to
}

// Decode reads one value from the start of data, and returns what follows it. Text is cut from data without a copy.
func Decode(data string) (v Value, rest string, ok bool) {
	if data == "" {
		return Value{}, "", false
	}
	kind, data := Kind(data[0]), data[1:]
	switch kind {
	case KindEmpty, KindKeep:
		return Value{kind: kind}, data, true
	case KindText:
		size, n := decodeLength(data)
		if n <= 0 || size > uint64(len(data)-n) {
			return Value{}, "", false
		}
		end := n + int(size)
		return Text(data[n:end]), data[end:], true
	case KindInt, KindUint, KindFloat:
		if len(data) < 8 {
			return Value{}, "", false
		}
		v = Value{kind: kind, bits: binary.LittleEndian.Uint64([]byte(data[:8]))}
		switch kind { // the constructors give each number its one kind
		case KindUint:
			v = Uint(v.bits)
		case KindFloat:
			v = Float(v.Float64())
		}
		return v, data[8:], true
	}
	return Value{}, "", false
}

// decodeLength is binary.Uvarint for a string, with a shortcut for the usual length of one byte.
func decodeLength(data string) (length uint64, size int) {
	if data != "" && data[0] < 0x80 {
		return uint64(data[0]), 1
	}
	return binary.Uvarint([]byte(data[:min(len(data), binary.MaxVarintLen64)]))
}
