package document

import (
	"strings"

	"pgregory.net/rapid"
)

func pick(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

// several joins up to most drawn pieces.
func several(t *rapid.T, least, most int, between string, piece func() string) string {
	pieces := make([]string, rapid.IntRange(least, most).Draw(t, "count"))
	for i := range pieces {
		pieces[i] = piece()
	}
	return strings.Join(pieces, between)
}

// mutate cuts a text short, or replaces a little of it.
func mutate(t *rapid.T, text string, insertions ...string) string {
	runes := []rune(text)
	at := rapid.IntRange(0, len(runes)).Draw(t, "at")
	rest := min(len(runes), at+rapid.SampledFrom([]int{0, 1, 2, len(runes)}).Draw(t, "cut"))
	return string(runes[:at]) + pick(t, insertions...) + string(runes[rest:])
}
