package mask

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// Masker hides the secrets that were known when it was made. It never changes, so goroutines can share it.
type Masker struct {
	patterns []pattern // by key
	filter   []uint64  // a bit for each pattern's key, so that most places in a text cost one look-up
	shift    int
}

// pattern is one way in which a secret is written.
type pattern struct {
	key           uint64 // its first MinLength bytes
	text          string
	before, after int  // neighbouring base64 characters that hold some of its bits
	partial       bool // only the start of a very long secret, so all that follows is hidden too
}

func keyAt(text string, at int) uint64 {
	return binary.LittleEndian.Uint64([]byte(text[at : at+MinLength]))
}

func (m *Masker) bit(key uint64) (word int, bit uint64) {
	hash := key * 0x9e3779b97f4a7c15 >> m.shift
	return int(hash / 64), 1 << (hash % 64)
}

func newMasker(secrets []string) *Masker {
	m := &Masker{}
	for _, secret := range secrets {
		m.patterns = append(m.patterns, patternsOf(secret)...)
	}
	slices.SortFunc(m.patterns, func(a, b pattern) int { return cmp.Compare(a.key, b.key) })
	size := bits.Len(uint(len(m.patterns)))
	m.filter, m.shift = make([]uint64, 1<<size), 64-6-size
	for _, p := range m.patterns {
		word, bit := m.bit(p.key)
		m.filter[word] |= bit
	}
	return m
}

// patternsOf returns a secret as it is, as a form writes spaces, and in base64 at each of the three alignments.
func patternsOf(secret string) (patterns []pattern) {
	add := func(text string, before, after int) {
		if !slices.ContainsFunc(patterns, func(p pattern) bool { return p.text == text }) {
			patterns = append(patterns, pattern{keyAt(text, 0), text, before, after, len(secret) == maxLength})
		}
	}
	add(secret, 0, 0)
	add(strings.ReplaceAll(secret, " ", "+"), 0, 0)
	for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for offset := range 3 {
			text := alphabet.EncodeToString(append(make([]byte, offset), secret...))
			from, to := (offset*8+5)/6, (offset+len(secret))*8/6
			add(text[from:to], min(offset, 1), len(text)-to)
		}
	}
	return patterns
}

// find returns the copies of the secrets in text.
func (m *Masker) find(text string, marks mark) (spans []span) {
	if len(m.patterns) == 0 {
		return nil
	}
	for at := 0; at+MinLength <= len(text); at++ {
		key := keyAt(text, at)
		if word, bit := m.bit(key); m.filter[word]&bit == 0 {
			continue
		}
		i, _ := slices.BinarySearchFunc(m.patterns, key, func(p pattern, key uint64) int { return cmp.Compare(p.key, key) })
		for ; i < len(m.patterns) && m.patterns[i].key == key; i++ {
			if s, ok := m.patterns[i].match(text, at); ok {
				spans = append(spans, s)
			}
		}
		if len(spans) > 0 && spans[len(spans)-1].to == len(text) {
			break
		}
	}
	if marks&cutMark != 0 {
		spans = append(spans, m.findStubs(text)...)
	}
	return spans
}

// match returns the span of the pattern at a place in text: all of it, or as much as comes before a cut.
func (p *pattern) match(text string, at int) (span, bool) {
	s := span{from: at, to: at + len(p.text)}
	switch {
	case !strings.HasPrefix(text[at:], p.text):
		cut := strings.Index(text[at:min(len(text), s.to+len(Cut))], Cut)
		if s.to = at + cut; cut < MinLength || !strings.HasPrefix(p.text, text[at:s.to]) {
			return s, false
		}
	case p.partial:
		s.to = max(s.to, len(strings.TrimSuffix(text, Cut)))
	case p.after > 0 && s.to < len(text) && isBase64(text[s.to]):
		s.to++
	}
	if p.before > 0 && at > 0 && isBase64(text[at-1]) {
		s.from--
	}
	return s, true
}

func isBase64(c byte) bool { return isLetter(c) || isDigit(c) || strings.IndexByte("+/-_", c) >= 0 }

// findStubs returns the starts of secrets that a cut left too short to have a key.
func (m *Masker) findStubs(text string) (spans []span) {
	end := 0
	for part := range strings.SplitSeq(text, Cut) {
		if end += len(part); end == len(text) {
			break
		}
		for size := min(len(part), MinLength-1); size >= len(Hidden); size-- {
			stub := part[len(part)-size:]
			if slices.ContainsFunc(m.patterns, func(p pattern) bool { return strings.HasPrefix(p.text, stub) }) {
				spans = append(spans, span{from: end - size, to: end})
				break
			}
		}
		end += len(Cut)
	}
	return spans
}
