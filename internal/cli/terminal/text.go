// Package terminal shows events and values to a person. Whatever a device or a user wrote reaches the terminal as
// plain text, never as a control sequence.
package terminal

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// Safe returns text on one line, with escapes in the place of characters that a terminal would act on.
func Safe(text string) string {
	text = strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isControl(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Shorten returns Safe text of at most so many columns.
func Shorten(text string, columns int) string {
	text = Safe(text)
	if len(text) <= columns {
		return text
	}
	width, fits := 0, 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		width += characters.Width()
		if width > columns {
			return text[:fits] + "…"
		} else if width < columns {
			_, fits = characters.Positions()
		}
	}
	return text
}

// WantsColor reports whether w is a terminal whose user has not turned colour off.
func WantsColor(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}

// style is an ANSI graphic rendition.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	red     style = "1;31"
	green   style = "32"
	yellow  style = "33"
	blue    style = "34"
	magenta style = "35"
	cyan    style = "36"
)

// painter styles text when it is true.
type painter bool

func (p painter) paint(s style, text string) string {
	if !p || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}
