package document

import (
	"iter"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

const (
	separators     = ",;\t|"
	maxTitleLines  = 32       // how far down a header is looked for
	maxSearchWidth = 64 << 10 // of a line that is tried with each separator
)

// csvLayout says where a text's header starts, and how its fields are written.
type csvLayout struct {
	start     int
	separator byte
	declared  bool // by a sep= line
	spaced    bool // spaces after a separator are no part of the field
	padded    bool // nor are those before one
	unquoted  bool // no field starts with a quote, so each quote is text
}

// csvLine is a line that holds something other than separators.
type csvLine struct {
	text       string
	start      int
	afterBlank bool
}

func firstLines(text string, start int) iter.Seq[csvLine] {
	return func(yield func(csvLine) bool) {
		count, afterBlank := 0, false
		for line := range strings.Lines(text[start:]) {
			blank := !strings.ContainsFunc(line, func(r rune) bool { return r > ' ' && r != ',' && r != ';' && r != '|' && r != '"' })
			if !blank {
				count++
				if !yield(csvLine{line, start, afterBlank}) || count == maxTitleLines {
					return
				}
			}
			start, afterBlank = start+len(line), blank
		}
	}
}

// declaredSeparator reads the line with which a text tells Excel its separator. It returns the offset after that line.
func declaredSeparator(text string) (separator byte, end int) {
	line, _, _ := strings.Cut(text, "\n")
	hint := strings.Trim(line, "\"\r")
	if len(hint) != len("sep=;") || !strings.EqualFold(hint[:4], "sep=") || strings.IndexByte(separators+":^~ ", hint[4]) < 0 {
		return 0, 0
	}
	return hint[4], min(len(line)+1, len(text))
}

// FindCSVHeader returns the offset of the line that Parse takes for the header when it knows no names, and its separator.
func FindCSVHeader(text string) (start int, separator byte) {
	layout := guessLayout(text)
	return layout.start, layout.separator
}

// guessLayout takes the first line for the header, unless a wider line of names follows titles, comments or a blank line.
func guessLayout(text string) csvLayout {
	declared, start := declaredSeparator(text)
	header, widest, titles := csvLine{start: len(text)}, 0, true
	separator := declared
	for line := range firstLines(text, start) {
		first := header.text == ""
		if !first && !titles && !line.afterBlank {
			continue
		}
		own, width := lineShape(line.text, declared)
		if first || width > widest && holdsNames(line.text, own) {
			header, separator = line, own
		}
		widest, titles = max(widest, width), titles && (width == 1 || isComment(line.text))
	}
	return newLayout(text, header, separator, declared != 0)
}

// isComment tells # Exported today from a header such as # name,status.
func isComment(line string) bool {
	first := line[:strings.IndexAny(line+",", separators)]
	return line[0] == '#' && strings.ContainsAny(uncomment(first), " :")
}

// lineShape returns the separator that a line has most of outside quotes, and its fields up to the last with a value.
func lineShape(line string, declared byte) (separator byte, width int) {
	var counts [len(separators) + 1]int
	candidates := [...]byte{',', ';', '\t', '|', declared}
	line = strings.TrimRight(line, " \r\n")
	quoted := false
	for i := range len(line) {
		if c := line[i]; c == '"' {
			quoted = !quoted
		} else if !quoted && (c == ',' || c == ';' || c == '\t' || c == '|') {
			counts[strings.IndexByte(separators, c)]++
		} else if !quoted && c == declared {
			counts[len(separators)]++
		}
	}
	best := slices.Index(counts[:], slices.Max(counts[:len(separators)]))
	if declared != 0 {
		best = slices.Index(candidates[:], declared)
	}
	separator, width = candidates[best], counts[best]+1
	for i := len(line) - 1; i >= 0 && (line[i] == separator || line[i] == ' ' || line[i] == '"'); i-- {
		if line[i] == separator {
			width--
		}
	}
	return separator, max(width, 1)
}

func holdsNames(line string, separator byte) bool {
	for field := range strings.SplitSeq(line, string(separator)) {
		if _, isNumber := value.ParseNumber(strings.Trim(field, "\" \r\n")); isNumber {
			return false
		}
	}
	return true
}

// newLayout takes spaces beside separators for layout if the header, or the first record, has them at every one.
func newLayout(text string, header csvLine, separator byte, declared bool) csvLayout {
	l := csvLayout{start: header.start, separator: separator, declared: declared}
	if separator == 0 {
		l.separator = ','
	}
	if l.separator > ' ' {
		record, _, _ := strings.Cut(text[header.start+len(header.text):], "\n")
		l.spaced = spaceBeside(header.text, separator, 1) || spaceBeside(record, separator, 1)
		l.padded = l.spaced && (spaceBeside(header.text, separator, -1) || spaceBeside(record, separator, -1))
	}
	return l
}

// spaceBeside reports whether a line has separators between its fields, with a space on that side of each.
func spaceBeside(line string, separator byte, side int) (found bool) {
	quoted := false
	for i := range len(line) {
		quoted = quoted != (line[i] == '"')
		if quoted || line[i] != separator || i == 0 || skipSpace(line, i+1) == len(line) {
			continue
		}
		if line[i+side] != ' ' {
			return false
		}
		found = true
	}
	return found
}

// searchLayout returns the line and separator that give the most of the selected names, and guess unless one does better.
func (d *CSV) searchLayout(guess csvLayout) csvLayout {
	best, lacking := guess, d.header.lacking()
	_, start := declaredSeparator(d.text)
	for line := range firstLines(d.text, start) {
		for _, separator := range []byte(separators) {
			if guess.declared {
				separator = guess.separator
			}
			if len(line.text) > maxSearchWidth || strings.Count(line.text, `"`)%2 != 0 {
				break
			}
			layout := newLayout(d.text, line, separator, guess.declared)
			if _, err := d.readHeader(layout); err == nil && d.header.lacking() < lacking {
				best, lacking = layout, d.header.lacking()
			}
		}
		if lacking == 0 {
			break
		}
	}
	return best
}
