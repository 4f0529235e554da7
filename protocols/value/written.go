package value

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Why ParseWritten gives no number. Each completes a sentence that starts with the text.
var (
	ErrNoNumber  = errors.New("is not a number")
	ErrAmbiguous = errors.New("could have a decimal comma or a comma between thousands")
)

// ParseWritten reads a number as devices write it for people: what ParseNumber does, 0x2A, 20,5, 1,300.25 and 1.300,25.
// decimal is the decimal mark, or 0 to tell it from the text; a single point is then always one.
func ParseWritten(s string, decimal byte) (Value, error) {
	s = strings.Replace(strings.TrimSpace(s), "\u2212", "-", 1)
	if decimal != ',' || !strings.Contains(s, ".") {
		if v, ok := ParseNumber(s); ok {
			return v, nil
		}
	}
	if strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0X") {
		if n, err := strconv.ParseUint(s[2:], 16, 64); err == nil {
			return Uint(n), nil
		}
	}
	sign, stated := "", decimal != 0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		sign, s = s[:1], s[1:]
	}
	if !stated {
		var err error
		if decimal, err = decimalMark(s); err != nil {
			return Value{}, err
		}
	}
	whole, fraction, hasFraction := strings.Cut(s, string(decimal))
	whole, ok := ungroup(whole, stated || hasFraction)
	if !ok || hasFraction && (fraction == "" || !isDigits(fraction[:1])) {
		return Value{}, ErrNoNumber
	}
	if v, ok := ParseNumber(sign + whole + "." + fraction); ok {
		return v, nil
	}
	return Value{}, ErrNoNumber
}

func decimalMark(s string) (byte, error) {
	switch commas, points := strings.Count(s, ","), strings.Count(s, "."); {
	case commas > 0 && points > 0:
		return s[strings.LastIndexAny(s, ",.")], nil
	case commas == 1:
		if _, grouped := ungroup(s, false); grouped {
			return 0, ErrAmbiguous
		}
		return ',', nil
	case points == 2: // with more it may be an IP address
		return ',', nil
	}
	return '.', nil
}

// ungroup removes the marks between thousands. A plain space may as well stand between two numbers.
func ungroup(s string, allowSpace bool) (digits string, ok bool) {
	rest := strings.TrimLeft(s, "0123456789")
	if rest == "" {
		return s, s != ""
	}
	mark, _ := utf8.DecodeRuneInString(rest)
	if !strings.ContainsRune(",.'\u2019\u00a0\u2009\u202f", mark) && (mark != ' ' || !allowSpace) {
		return "", false
	}
	if first := len(s) - len(rest); first == 0 || first > 3 || s[0] == '0' {
		return "", false
	}
	for group := range strings.SplitSeq(rest[utf8.RuneLen(mark):], string(mark)) {
		if len(group) != 3 || !isDigits(group) {
			return "", false
		}
	}
	return strings.ReplaceAll(s, string(mark), ""), true
}

func isDigits(s string) bool { return strings.TrimLeft(s, "0123456789") == "" }
