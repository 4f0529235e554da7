package value_test

import (
	"encoding/json"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
	"github.com/pollux-engine/pollux/protocols/value"
)

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]string{
		"\t12.5\r\n": "12.5", "007": "7", ".25": "0.25", "-0": "0", "TRUE": "1", "false": "0", "1e3": "1000", "+5": "5", "5.": "5",
		"18446744073709551615": "18446744073709551615", "-9223372036854775808": "-9223372036854775808",
		"9007199254740993.0": "9007199254740993", "1e-7": "0.0000001", "1e300": "1e+300",
	} {
		got, ok := value.ParseNumber(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, got.String(), text)
	}
	padded, ok := value.ParseNumber(" 12.5 ")
	assert.True(t, ok)
	assert.Equal(t, value.Float(12.5), padded)
	for _, text := range []string{"", " ", "-", ".", "-.", "nan", "Inf", "0x10", "0x1p4", "1_000", "1,5", "12 dB", "1e999", "1.2.3", "--1"} {
		got, ok := value.ParseNumber(text)
		assert.False(t, ok, text)
		assert.True(t, got.IsEmpty(), text)
	}
}

func TestShortNumbersAgreeWithStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,8}\.[0-9]{0,7}`).Draw(t, "text")
		want, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		got, _ := value.ParseNumber(text)
		require.Equal(t, value.Float(want), got)
	})
}

func TestShortenKeepsWholeCharacters(t *testing.T) {
	assert.Equal(t, "Liège", value.Shorten("Liège", 6))
	assert.Equal(t, "Liè…", value.Shorten("Liège", 4))
	assert.Equal(t, "Li…", value.Shorten("Liège", 3))
}

func TestArithmeticKeepsDigits(t *testing.T) {
	top := value.Uint(math.MaxUint64)
	assert.Equal(t, value.Int(1), value.Sub(top, value.Uint(math.MaxUint64-1)))
	assert.Equal(t, value.Int(1<<53+1), value.Add(value.Int(1<<53), value.Int(1)))
	assert.Equal(t, top, value.Add(value.Uint(math.MaxUint64-1), value.Int(1)))
	assert.Equal(t, value.Uint(12157665459056928801), value.Pow(value.Int(3), value.Int(40)))
	assert.Equal(t, value.Int(5), value.Rem(top, value.Int(10)))
	assert.Equal(t, value.Float(12.126), value.Div(value.Int(12126), value.Int(1000)))
	assert.Equal(t, 1, value.Compare(top, value.Uint(math.MaxUint64-1)))
	assert.True(t, value.Div(top, value.Int(0)).IsEmpty())
	assert.True(t, value.Rem(top, value.Int(0)).IsEmpty())
	assert.True(t, value.Add(value.Value{}, value.Int(1)).IsEmpty())
}

func TestEncodingsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.OneOf(rapid.Just(value.Value{}), rapid.Map(rapid.String(), value.Text), rapid.Map(rapid.Int64(), value.Int),
			rapid.Map(rapid.Uint64(), value.Uint), rapid.Map(rapid.Float64Range(-1e15, 1e15), value.Float)).Draw(t, "value")
		decoded, rest, ok := value.Decode(string(v.Encode(nil)) + "rest")
		require.True(t, ok)
		require.Equal(t, v, decoded)
		require.Equal(t, "rest", rest)

		text, err := json.Marshal(v)
		require.NoError(t, err)
		var read value.Value
		require.NoError(t, json.Unmarshal(text, &read))
		require.Equal(t, v, read)
	})
}
