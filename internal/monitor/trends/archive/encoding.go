package archive

import (
	"encoding/binary"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/pollux-engine/pollux/protocols/value"
)

// A trend is stored as a few series, its parts, of which most trends need one or two.
//
//   - Part n, up to maxDecimals, holds numbers times 10^n. The database packs a whole number
//     into a byte or two, and a reading such as 41.3 into seven.
//   - formPart holds the kind and size of any other value: a gap, text, an exception, or a number that no float holds.
//   - The parts after it hold that value's bytes, eight each, at the same time.
const (
	maxDecimals = 6
	formPart    = maxDecimals + 1
	wordSize    = 8

	// maxText is how many bytes of a text are kept.
	maxText = 256

	trendLabel = "trend"
	partLabel  = "part"
)

// A form is a sum of these, and of the value's size times formSize.
const (
	formText = 1 << iota
	formException
	formSize
)

func partLabels(name string, part int) labels.Labels {
	return labels.FromStrings(partLabel, strconv.Itoa(part), trendLabel, name)
}

// isPlain reports whether a float holds all there is to say of a point.
func isPlain(p Point) bool {
	return !p.Exception && p.Value.IsNumber() && value.Float(p.Value.Float64()) == p.Value
}

// SeriesFor returns how many of the database's series a trend counts as once it has had a point.
func SeriesFor(p Point) int {
	if p.Value.Kind() != value.KindText {
		return 1
	}
	return 1 + (len(encodeText(p.Value))+wordSize-1)/wordSize
}

// scale returns the part for a number, and what to store there. It tries the fewest decimals from least on.
func scale(number float64, least int) (part int, stored float64) {
	for part := least; part <= maxDecimals; part++ {
		if stored := math.Round(number * math.Pow10(part)); unscale(stored, part) == number {
			return part, stored
		}
	}
	return 0, number
}

func unscale(stored float64, part int) float64 { return stored / math.Pow10(part) }

// encodeText returns the bytes of a value that is not plain.
func encodeText(v value.Value) string {
	if v.Kind() == value.KindFloat { // without an exponent, a large one would come back as an integer
		return strconv.FormatFloat(v.Float64(), 'g', -1, 64)
	}
	return Cut(v.String())
}

// Cut returns as much of a text as is kept.
func Cut(text string) string {
	if len(text) <= maxText {
		return text
	}
	end := maxText
	for end > maxText-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func form(p Point) float64 {
	code := len(encodeText(p.Value)) * formSize
	if p.Value.Kind() == value.KindText {
		code |= formText
	}
	if p.Exception {
		code |= formException
	}
	return float64(code)
}

// word packs the first bytes of text into a float's bits, which the database keeps as they are.
func word(text string) float64 {
	var bytes [wordSize]byte
	copy(bytes[:], text)
	return math.Float64frombits(binary.BigEndian.Uint64(bytes[:]))
}

// decodePoint rebuilds a point from its form. wordAt gives the word in a part; where one is missing, the point is a gap.
func decodePoint(t int64, form float64, wordAt func(part int) (float64, bool)) Point {
	code := int(form)
	size := code / formSize
	text := make([]byte, 0, size+wordSize)
	for part := formPart + 1; len(text) < size; part++ {
		word, ok := wordAt(part)
		if !ok {
			return Point{Time: t}
		}
		text = binary.BigEndian.AppendUint64(text, math.Float64bits(word))
	}
	p := Point{Time: t, Value: value.Text(string(text[:size])), Exception: code&formException != 0}
	if code&formText == 0 {
		p.Value, _ = p.Value.ToNumber() // a gap has no digits, which gives the empty value
	}
	return p
}
