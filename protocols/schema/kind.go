package schema

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pollux-engine/pollux/protocols/value"
)

// kind is what the text of a tag or attribute may be. Without valid and words it is any text.
type kind struct {
	verbatim bool // white space round it counts

	wanted  string // for messages: "a whole number"
	valid   func(string) bool
	pattern string // the same for an XSD, as far as a pattern can say it

	words   []word // an enumeration, or with options the names that a list may hold
	options bool
	open    bool // the list may also hold options that the table does not name
}

type word struct {
	text   string
	use    use
	remedy string
}

func text() *kind     { return &kind{} }
func verbatim() *kind { return &kind{verbatim: true} }
func boolean() *kind  { return oneOf("true,false") }
func count() *kind    { return integer(0, math.MaxInt32, "a whole number, 0 or more") }
func id() *kind       { return count() }
func groupID() *kind  { return integer(-1, math.MaxInt32, "a whole number, -1 or more") }

func milliseconds(least int) *kind {
	return integer(least, math.MaxInt32, "a whole number of milliseconds, from "+strconv.Itoa(least)+" up to 24 days")
}

func integer(least, most int, wanted string) *kind {
	pattern := `\+?\d+`
	if least < 0 {
		pattern += "|" + strconv.Itoa(least)
	}
	return &kind{wanted: wanted, pattern: pattern, valid: func(s string) bool {
		n, err := strconv.Atoi(s)
		return err == nil && least <= n && n <= most
	}}
}

func number() *kind {
	return &kind{wanted: "a number such as -12.5", pattern: `[+\-]?(\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?`, valid: func(s string) bool {
		_, ok := value.ParseNumber(s)
		return ok && !unicode.IsLetter(rune(s[0]))
	}}
}

// oneOf returns an enumeration of the words between commas.
func oneOf(words string) *kind { return new(kind).with(run, words, "") }

// optionsOf returns a list of options, of which the words between commas are run or accepted.
func optionsOf(words string) *kind { return (&kind{options: true}).with(run, words, "") }

func (k *kind) refusing(words, remedy string) *kind { return k.with(refused, words, remedy) }
func (k *kind) ignoring(words, remedy string) *kind { return k.with(idle, words, remedy) }

func (k *kind) with(u use, words, remedy string) *kind {
	for text := range strings.SplitSeq(words, ",") {
		k.words = append(k.words, word{strings.TrimSpace(text), u, remedy})
	}
	return k
}

// or adds words that may stand in place of a valid text.
func (k *kind) or(words string) *kind { return k.with(run, words, "") }

func (k *kind) opened() *kind {
	k.open = true
	return k
}

// lookup finds a word in any letter case, and with any white space between its parts.
func (k *kind) lookup(text string) *word {
	if strings.ContainsFunc(text, unicode.IsSpace) {
		text = strings.Join(strings.Fields(text), " ")
	}
	for i := range k.words {
		if strings.EqualFold(k.words[i].text, text) {
			return &k.words[i]
		}
	}
	return nil
}

// allowed returns the words that are not refused.
func (k *kind) allowed() (words []string) {
	for _, w := range k.words {
		if w.use != refused {
			words = append(words, w.text)
		}
	}
	return words
}

// Options splits a list of options into their names, in lower case, and what follows each name. The separator is
// the first character if that is no letter, else a semicolon.
func Options(list string) map[string]string {
	if list == "" {
		return nil
	}
	separator := ";"
	if first, size := utf8.DecodeRuneInString(list); !unicode.IsLetter(first) {
		separator = list[:size]
	}
	options := map[string]string{}
	for option := range strings.SplitSeq(list, separator) {
		end := strings.IndexAny(option+"=", "=:0123456789")
		if name := strings.Join(strings.Fields(strings.ToLower(option[:end])), " "); name != "" {
			options[name] = strings.TrimSpace(strings.TrimLeft(option[end:], "=:"))
		}
	}
	return options
}
