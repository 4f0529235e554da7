package value

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
)

// String returns text as it is, a number in its shortest decimal form, and "" for the empty value.
func (v Value) String() string {
	if !v.IsNumber() {
		return v.text
	}
	var digits [48]byte
	return string(v.Append(digits[:0]))
}

// Append appends what String returns.
func (v Value) Append(to []byte) []byte {
	switch v.kind {
	case KindInt:
		return strconv.AppendInt(to, v.Int64(), 10)
	case KindUint:
		return strconv.AppendUint(to, v.bits, 10)
	case KindFloat:
		f, format := v.Float64(), byte('f')
		if size := math.Abs(f); size < 1e-21 || size >= 1e21 {
			format = 'e'
		}
		return strconv.AppendFloat(to, f, format, -1, 64)
	}
	return append(to, v.text...)
}

// Shorten returns text that is longer than limit bytes as its start, in whole characters, and an ellipsis.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// ToText returns a number as text, and any other value as it is.
func (v Value) ToText() Value {
	if v.IsNumber() {
		return Text(v.String())
	}
	return v
}

// ToNumber parses text and returns any other value as it is. Text that is no number gives the empty value and false.
func (v Value) ToNumber() (Value, bool) {
	if v.kind != KindText {
		return v, true
	}
	return ParseNumber(v.text)
}

// ParseNumber reads a decimal number, or true or false, with any white space round it.
func ParseNumber(s string) (Value, bool) {
	if v, ok := parseShort(s); ok {
		return v, true
	}
	s = strings.TrimSpace(s)
	switch {
	case strings.EqualFold(s, "true"):
		return Int(1), true
	case strings.EqualFold(s, "false"):
		return Int(0), true
	case strings.Trim(s, "0123456789+-.eE") != "":
		return Value{}, false // strconv would also take NaN, Inf and hexadecimal
	}
	whole := s
	if dot := strings.IndexByte(s, '.'); dot > 0 && strings.Trim(s[dot+1:], "0") == "" {
		whole = s[:dot] // a counter written as 9007199254740993.0 keeps its digits
	}
	if n, err := strconv.ParseInt(whole, 10, 64); err == nil {
		return Int(n), true
	}
	if n, err := strconv.ParseUint(strings.TrimPrefix(whole, "+"), 10, 64); err == nil {
		return Uint(n), true
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return Value{}, false
	}
	return Float(f), true
}

// ShortDigits is the most digits that Decimal takes.
const ShortDigits = 15

// Decimal returns digits over ten to the power decimals. Both are exact floats, so their quotient is correctly rounded.
func Decimal(digits int64, decimals int) Value {
	if decimals == 0 {
		return Int(digits)
	}
	return Float(float64(digits) / math.Pow10(decimals))
}

// parseShort reads the numbers that devices nearly always send: a few digits, with a sign and a point.
func parseShort(s string) (Value, bool) {
	negative := s != "" && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if s == "" || len(s) > ShortDigits || s == "." {
		return Value{}, false
	}
	var n int64
	point := -1
	for i := range len(s) {
		switch digit := s[i] - '0'; {
		case digit <= 9:
			n = n*10 + int64(digit)
		case s[i] == '.' && point < 0:
			point = i
		default:
			return Value{}, false
		}
	}
	if negative {
		n = -n
	}
	if point < 0 {
		return Int(n), true
	}
	return Decimal(n, len(s)-1-point), true
}

// MarshalJSON writes null, a string, or a number with all its digits.
func (v Value) MarshalJSON() ([]byte, error) {
	switch {
	case v.kind == KindText:
		return json.Marshal(v.text)
	case v.IsNumber():
		return v.Append(nil), nil
	}
	return []byte("null"), nil
}

// UnmarshalJSON reads null, a string, a number, or a boolean, which becomes the text true or false.
func (v *Value) UnmarshalJSON(data []byte) error {
	switch s := string(data); {
	case s == "null":
		*v = Value{}
	case s == "true" || s == "false":
		*v = Text(s)
	case strings.HasPrefix(s, `"`):
		v.kind, v.bits = KindText, 0
		return json.Unmarshal(data, &v.text)
	default:
		var ok bool
		*v, ok = ParseNumber(s)
		if !ok {
			return errors.New("a value is text, a number, true, false or null")
		}
	}
	return nil
}
