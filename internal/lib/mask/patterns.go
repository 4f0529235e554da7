package mask

import (
	"encoding/base64"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// patternSet finds the copies of some secrets. It never changes.
type patternSet struct {
	patterns []pattern // by text
	filter   []uint64  // a bit for each pattern's first MinLength bytes, so that most offsets in a text cost one look-up
	shift    int
}

// pattern is one way in which a secret is written.
type pattern struct {
	text          string
	before, after bool // a neighbouring base64 character holds some of its bits
	partial       bool // only the start of a very long secret, so all that follows is hidden too
}

func newPatternSet(secrets []string) *patternSet {
	var patterns []pattern
	for _, secret := range secrets {
		patterns = append(patterns, patternsOf(secret)...)
	}
	return sortPatterns(patterns)
}

func sortPatterns(patterns []pattern) *patternSet {
	slices.SortFunc(patterns, func(a, b pattern) int { return strings.Compare(a.text, b.text) })
	size := bits.Len(uint(len(patterns)))
	set := &patternSet{patterns: patterns, filter: make([]uint64, 1<<size), shift: 64 - 6 - size}
	for _, p := range patterns {
		word, bit := set.bit(p.text)
		set.filter[word] |= bit
	}
	return set
}

func (set *patternSet) bit(text string) (word int, bit uint64) {
	hash := binary.LittleEndian.Uint64([]byte(text[:MinLength])) * 0x9e3779b97f4a7c15 >> set.shift
	return int(hash / 64), 1 << (hash % 64)
}

// patternsOf returns a secret as it is, as a form writes spaces, and in base64 at each of the three alignments.
func patternsOf(secret string) (patterns []pattern) {
	add := func(text string, before, after bool) {
		if !slices.ContainsFunc(patterns, func(p pattern) bool { return p.text == text }) {
			patterns = append(patterns, pattern{text, before, after, len(secret) == maxLength})
		}
	}
	add(secret, false, false)
	add(strings.ReplaceAll(secret, " ", "+"), false, false)
	for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for offset := range 3 {
			text := alphabet.EncodeToString(append(make([]byte, offset), secret...))
			from, to := (offset*8+5)/6, (offset+len(secret))*8/6
			add(text[from:to], offset > 0, to < len(text))
		}
	}
	return patterns
}

// appendCopies appends the copies of the secrets in text, and the starts of those that a cut has split.
func (set *patternSet) appendCopies(spans []span, text string, marks mark) []span {
	if marks&cutMark == 0 {
		return set.appendWhole(spans, text)
	}
	end := 0
	for part := range strings.SplitSeq(text, Cut) {
		end += len(part)
		if end == len(text) {
			break
		}
		if prefix := set.cutPrefix(part); prefix.to > 0 {
			spans = append(spans, span{from: end - (prefix.to - prefix.from), to: end})
		}
		end += len(Cut)
	}
	return set.appendWhole(spans, text)
}

func (set *patternSet) appendWhole(spans []span, text string) []span {
	for at := 0; at+MinLength <= len(text); at++ {
		if word, bit := set.bit(text[at:]); set.filter[word]&bit == 0 {
			continue
		}
		if p := set.longestAtStart(text[at:]); p != nil {
			spans = append(spans, p.span(text, at))
			if spans[len(spans)-1].to == len(text) {
				break
			}
		}
	}
	return spans
}

func (set *patternSet) search(text string) (int, bool) {
	return slices.BinarySearchFunc(set.patterns, text, func(p pattern, text string) int { return strings.Compare(p.text, text) })
}

// longestAtStart returns the longest pattern that text starts with, or nil. It searches by halves, since a table's
// secrets often start alike.
func (set *patternSet) longestAtStart(text string) *pattern {
	for len(text) >= MinLength {
		i, found := set.search(text)
		if found {
			return &set.patterns[i]
		} else if i == 0 {
			break
		}
		nearest, shared := set.patterns[i-1].text, 0
		for shared < min(len(nearest), len(text)) && nearest[shared] == text[shared] {
			shared++
		}
		text = text[:shared] // no pattern that text starts with is longer
	}
	return nil
}

// cutPrefix returns the longest end of text that a pattern starts with. One that is shorter than Hidden reveals too
// little to hide.
func (set *patternSet) cutPrefix(text string) span {
	for at := max(0, len(text)-2*maxLength); at <= len(text)-len(Hidden); at++ {
		if at+MinLength <= len(text) {
			if word, bit := set.bit(text[at:]); set.filter[word]&bit == 0 {
				continue
			}
		}
		if i, _ := set.search(text[at:]); i < len(set.patterns) && strings.HasPrefix(set.patterns[i].text, text[at:]) {
			return span{from: set.patterns[i].start(text, at), to: len(text)}
		}
	}
	return span{}
}

// span returns what to hide of a text that has the pattern at an offset.
func (p *pattern) span(text string, at int) span {
	s := span{from: p.start(text, at), to: at + len(p.text)}
	if p.partial {
		s.to = max(s.to, len(strings.TrimSuffix(text, Cut)))
	} else if p.after && s.to < len(text) && isBase64(text[s.to]) {
		s.to++
	}
	return s
}

func (p *pattern) start(text string, at int) int {
	if p.before && at > 0 && isBase64(text[at-1]) {
		return at - 1
	}
	return at
}

func isBase64(c byte) bool { return isLetter(c) || isDigit(c) || strings.IndexByte("+/-_", c) >= 0 }
