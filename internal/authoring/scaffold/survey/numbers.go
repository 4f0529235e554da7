package survey

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/protocols/value"
)

var (
	// numberText leaves out what only looks like a number: 007, a telephone's +32123456, or a hash such as 12e45.
	numberText = regexp.MustCompile(`^(?:-?(?:0|[1-9]\d*)|\+(?:0|[1-9]\d{0,3})|[+-]?(?:0|[1-9]\d*)?\.\d+(?:[eE][+-]?\d{1,2})?)$`)
	// writtenNumber is one in hexadecimal, with a decimal comma, or with marks between thousands.
	writtenNumber = codegen.LazyRegexp(`^(?:0[xX][[:xdigit:]]+|−[\d.]+|[-+−]?(?:(?:0|[1-9]\d*),\d+|` +
		`[1-9]\d{0,2}(?:(?:[,'’ \x{a0}\x{2009}\x{202f}]\d{3})+(?:[.,]\d+)?|(?:\.\d{3})+,\d+)))$`)
	noReading = codegen.LazyRegexp(`(?i)^[-+]?(?:nan|inf|infinity)$`)
	// withUnit knows its units, since 1080p, 5G and 12 Main are no quantities.
	withUnit = codegen.LazyRegexp(`^(.*\d)(\s|\x{a0})?(%(?:RH)?|°[CF]?|[CFK]|dB[a-zA-Zµμ/]{0,4}|rpm|RPM|pp[mb]|fps|lx|min|h|km/h|m/s|[µμum]g/m[³3]|m[³3]|` +
		`[kKMGT]i?B(?:/s)?|[nµμumckMGTh]?(?:V|A|Ah|W|Wh|VA|VAh|var|varh|Hz|B|bps|bit/s|b/s|B/s|sym/s|s|m|Pa|bar|Ω))$`)
	ambiguousNumber = codegen.LazyRegexp(`^[-+]?[1-9]\d{0,2}\.\d{3}$`) // where other numbers have a decimal comma
	localTime       = codegen.LazyRegexp(`^(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?[./-]\d\d?[./-]\d{4})[T ,]+\d\d?:\d\d`)
)

// isNumber is false for a whole number that would lose digits.
func isNumber(text string) bool {
	if !numberText.MatchString(text) {
		return false
	}
	v, ok := value.ParseNumber(text)
	return ok && (v.Kind() != value.KindFloat || strings.Contains(text, "."))
}

// cutUnit leaves 5A and 12B whole, which may as well be a slot or hexadecimal.
func cutUnit(text string) (digits, unit string) {
	parts := withUnit().FindStringSubmatch(text)
	if parts == nil || parts[2] == "" && len(parts[3]) == 1 && strings.ContainsAny(parts[3], "ABCFK") && !strings.ContainsAny(parts[1], ".,") {
		return text, ""
	}
	return parts[1], parts[3]
}

// inferNumber reports whether all samples are numbers in one unit and with one decimal mark, and then sets those.
func (f *Field) inferNumber() bool {
	var unit string
	var numbers []string
	labelled, written := namesText(f.steps.lastName()), false
	for _, v := range f.samples {
		text := strings.TrimSpace(v.String())
		if v.IsNumber() || text == "" {
			continue
		}
		digits, own := cutUnit(text)
		switch plain := isNumber(digits); {
		case labelled || own != "" && (unit != "" && own != unit || f.Unit != ""):
			return false
		case noReading().MatchString(text):
		case plain || writtenNumber().MatchString(digits):
			numbers, written = append(numbers, digits), written || !plain || own != ""
		default:
			return false
		}
		if own != "" {
			unit = own
		}
	}
	mark, ok := f.decimalMark(numbers)
	if ok {
		f.Unit, f.Decimal, f.written = f.Unit+unit, mark, written
	}
	return ok
}

// decimalMark returns the only mark with which all the numbers can be read, or "" if they have no comma.
func (f *Field) decimalMark(numbers []string) (mark string, ok bool) {
	readWith := func(mark byte) bool {
		return every(numbers, func(text string) bool {
			_, err := value.ParseWritten(text, mark)
			return err == nil || mark == 0 && errors.Is(err, value.ErrAmbiguous)
		})
	}
	switch {
	case !readWith(0):
		return "", false
	case !slices.ContainsFunc(numbers, func(text string) bool { return strings.Contains(text, ",") }):
		return "", true
	}
	point, comma := readWith('.'), readWith(',')
	if point && comma {
		f.TextReason = commaReason
	} else if point {
		return ".", true
	}
	return ",", comma && !point
}

// keepAmbiguousAsText keeps 1.300 as text in a reply whose other numbers have a decimal comma.
func keepAmbiguousAsText(fields []*Field) {
	if !slices.ContainsFunc(fields, func(f *Field) bool { return f.Decimal == "," }) {
		return
	}
	for _, f := range fields {
		var points []string
		for _, v := range f.samples {
			if digits, _ := cutUnit(strings.TrimSpace(v.String())); !v.IsNumber() && strings.Contains(digits, ".") {
				points = append(points, digits)
			}
		}
		if f.Type == Number && f.Decimal+f.Time == "" && len(points) > 0 && every(points, ambiguousNumber().MatchString) {
			f.keepText()
			f.TextReason = commaReason
		}
	}
}

// inferTime reports whether all samples are times of one kind that leave no doubt of their zone, and then sets Time.
func (f *Field) inferTime(texts []string) bool {
	for _, f.Time = range timeFormats(f.steps.lastName(), texts) {
		if p := f.param(); every(texts, func(text string) bool {
			_, ok := p.ReadNumber(value.Text(text))
			return ok
		}) {
			f.written = true
			return true
		}
	}
	f.Time = ""
	if every(texts, localTime().MatchString) {
		f.TextReason = zoneReason
	}
	return false
}

// timeFormats takes a number for a time only by its name and size together, since an uptime can grow as large.
func timeFormats(name string, texts []string) []string {
	ofDigits := func(count int) bool {
		return every(texts, func(text string) bool {
			whole, _, _ := strings.Cut(text, ".")
			return len(whole) == count && isNumber(text) && (text[0] == '1' || text[0] == '2')
		})
	}
	words := slices.DeleteFunc(split(name), func(word string) bool { return word == "ms" || word == "unix" || word == "utc" })
	named := slices.Equal(words, []string{"time"}) ||
		slices.Contains([]string{"timestamp", "ts", "epoch", "date", "at"}, lastWord(strings.Join(words, " ")))
	switch {
	case named && ofDigits(10):
		return []string{"unix"}
	case named && ofDigits(13):
		return []string{"unix_ms"}
	}
	return []string{"rfc3339", time.RFC1123Z, time.RFC1123, "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05 MST"}
}
