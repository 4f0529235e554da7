package value

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestParseWritten(t *testing.T) {
	const no, two = "no number", "ambiguous"
	for text, want := range map[string][3]string{ // without a decimal mark, with a point, with a comma
		"0x2A": {"42", "42", "42"}, "0XFFFFFFFFFFFFFFFF": {"18446744073709551615", "18446744073709551615", "18446744073709551615"},
		"20,5": {"20.5", no, "20.5"}, " \u22120,300 ": {"-0.3", no, "-0.3"}, "1234,567": {"1234.567", no, "1234.567"}, "1,5e3": {"1500", no, "1500"},
		"1,300": {two, "1300", "1.3"}, "-12,345": {two, "-12345", "-12.345"}, "1.300": {"1.3", "1.3", "1300"}, "1.5": {"1.5", "1.5", no},
		"1,300.25": {"1300.25", "1300.25", no}, "1.300,25": {"1300.25", no, "1300.25"}, "1,300,000": {"1300000", "1300000", no},
		"1.300.000": {"1300000", no, "1300000"}, "1\u00a0234,5": {"1234.5", no, "1234.5"}, "1'234": {"1234", "1234", "1234"},
		"100 200": {no, "100200", "100200"}, "192.168.100.200": {no, no, "192168100200"}, "true": {"1", "1", "1"},
		"1.2.3": {no, no, no}, "1,2,3": {no, no, no}, "1,": {no, no, no}, ",5": {no, no, no}, "0x": {no, no, no}, "0x1_0": {no, no, no},
		"1,30.5": {no, no, no}, "1,5.0,5": {no, no, no}, "--1,5": {no, no, no}, "": {no, no, no},
	} {
		for i, decimal := range []byte{0, '.', ','} {
			v, err := ParseWritten(text, decimal)
			got := map[error]string{nil: v.String(), ErrNoNumber: no, ErrAmbiguous: two}[err]
			assert.Equal(t, want[i], got, "%q with %q", text, decimal)
		}
	}
}

func TestAWrittenNumberIsReadRightOrCalledAmbiguous(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, fraction := strconv.Itoa(rapid.IntRange(0, 999_999_999).Draw(t, "whole")), rapid.StringMatching(`(\.\d{1,4})?`).Draw(t, "fraction")
		want, err := strconv.ParseFloat(whole+fraction, 64)
		require.NoError(t, err)
		marks := rapid.SampledFrom([][2]string{{"", "."}, {"", ","}, {",", "."}, {".", ","}, {"\u202f", ","}}).Draw(t, "marks")
		for i := len(whole) - 3; i > 0; i -= 3 {
			whole = whole[:i] + marks[0] + whole[i:]
		}
		text := whole + strings.Replace(fraction, ".", marks[1], 1)
		got, err := ParseWritten(text, marks[1][0])
		require.NoError(t, err, text)
		require.Equal(t, Float(want), got, text)
		if plain, err := strconv.ParseFloat(text, 64); err == nil {
			want = plain
		}
		if got, err = ParseWritten(text, 0); err != nil {
			require.ErrorIs(t, err, ErrAmbiguous, text)
			require.Regexp(t, `^[1-9]\d{0,2},\d{3}$`, text)
		} else {
			require.Equal(t, Float(want), got, text)
		}
	})
}
