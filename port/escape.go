package port

import "strings"

// Escape makes s one path segment or one query value.
func Escape(s string) string {
	dots := s == "." || s == ".." // as a segment, these would point to another directory
	return escape(s, func(i int) bool { return !dots && unreserved(s[i]) })
}

// escapeIllegal escapes the bytes that cannot stand in a request line. Valid escapes and punctuation stay as written.
func escapeIllegal(s string) string {
	return escape(s, func(i int) bool {
		if s[i] == '%' {
			return i+2 < len(s) && isHex(s[i+1]) && isHex(s[i+2])
		}
		return unreserved(s[i]) || strings.IndexByte("/?&=:;,@!$'()*+[]", s[i]) >= 0
	})
}

func escape(s string, keep func(i int) bool) string {
	const digits = "0123456789ABCDEF"
	var escaped []byte
	copied := 0
	for i := range len(s) {
		if !keep(i) {
			escaped = append(append(escaped, s[copied:i]...), '%', digits[s[i]>>4], digits[s[i]&15])
			copied = i + 1
		}
	}
	if copied == 0 {
		return s
	}
	return string(escaped) + s[copied:]
}

func unreserved(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~'
}

func isHex(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f' }
