package condition_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols/condition"
	"github.com/pollux-engine/pollux/protocols/value"
)

// sample is a set of values. Parameter 3 is empty.
type sample struct{}

func (sample) Value(id int) value.Value {
	return map[int]value.Value{1: value.Int(5), 2: value.Text("On Air"), 4: value.Text(""), 5: value.Text("10"), 6: value.Uint(math.MaxUint64)}[id]
}

func parse(text string) (*condition.Expression[int], error) {
	return condition.Parse(text, func(id int) int { return id })
}

func TestHolds(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			`id:1 == 5`, `id:1 == "5"`, `ID:1>=5.0`, `id:1 + 1 * 2 == 7`, `id:1 - 2 - 1 == 2`, `id:1-1 == 4`, `id:1 > -1`, `-(id:1) == -5`,
			`id:1 & 4 == 4`, `id:1 | 1 + 1 == 7`, `(id:1 ^ 1) == 4`, `4.6 & 1 == 1`, `id:1 / 2 == 2.5`, `3 * .1 == 0.3`, `1e3 == 1000`,
			`id:2 == "On Air"`, `id:2 + "!" == "On Air!"`, `id:2 != 0`, `id:5 > 9`, `id:5 < "9"`, `id:2 != "A OR B"`,
			`id:3 == empty`, `id:3 == EmptyString`, `id:3 == ""`, `id:4 == emptystring`, `id:4 != empty`, `id:3 != 0`, `id:1 / 0 == empty`,
			`id:6 == 18446744073709551615`, `id:6 > 18446744073709551614`, `id:6 & id:6 > 0`,
			`id:1 == 5 OR id:1 == 1 AND id:1 == 2`, "\n ( (id:1 > 1) and (id:1 < 9) )\n",
		},
		false: {
			`(id:1 + 1) * 2 == 7`, `id:2 == "on air"`, `id:2 > 0`, `id:2 <= 0`, `id:1 == empty`, `id:4 == empty`, `id:4 == 0`,
			`id:3 == 0`, `id:3 < 1`, `id:3 >= 0`, `id:3 <= ""`, `id:3 + 1 == 1`, `id:3 & 1 == 0`, `(id:1 == 5 OR id:1 == 1) AND id:1 == 2`,
		},
	} {
		for _, text := range texts {
			e, err := parse(text)
			require.NoError(t, err, text)
			assert.Equal(t, want, e.Holds(sample{}), text)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		`id:1`:                      "compares nothing",
		`id: 1 == 1`:                "right after the colon",
		`id:1 == 1 && id:2 == 1`:    "but AND is",
		`id:1 == 1 AND 2`:           "AND needs a comparison on both sides",
		`1 < id:1 < 9`:              "< needs a value on both sides",
		`id:2 == "On`:               "never closed",
		`id:1 == 1)`:                `")" stands where an operator`,
		`id:1 == 1.2.3`:             `"1.2.3" stands where a value`,
		strings.Repeat("(", 20_000): "more than 10000",
	} {
		_, err := parse(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`(id:1 & 4) * -2.5 >= id:6 / 0 OR id:2 + "a" != empty AND id:3 == emptystring`)
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := parse(text); err == nil {
			bracketed, err := parse("(" + text + ")")
			require.NoError(t, err)
			require.Equal(t, e.Holds(sample{}), bracketed.Holds(sample{}))
		}
	})
}
