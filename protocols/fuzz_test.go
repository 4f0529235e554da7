package protocols_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols/value"
)

// loadAndUse loads a file, and uses whatever loads.
func loadAndUse(t *testing.T, file string) {
	p, findings := loadBytes([]byte(file))
	require.Equal(t, findings.HasErrors(), p == nil)
	for _, f := range findings {
		require.True(t, f.Line > 0 && f.Column > 0 && f.Message != "" && f.Remedy != "", "%v", f)
	}
	if p == nil {
		return
	}
	for _, param := range p.Params {
		v, _, _ := param.Interpret(value.Int(7), values{})
		param.Format(v)
	}
	for _, trigger := range p.Triggers {
		trigger.Guard.Holds(values{})
		trigger.Condition.Holds(values{})
	}
}

func samples(t testing.TB) (files []string) {
	names, err := filepath.Glob("testdata/findings/*/protocol.xml")
	require.NoError(t, err)
	for _, name := range append(names, "testdata/complete/protocol.xml") {
		files = append(files, readFile(t, name))
	}
	return files
}

func FuzzLoad(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(file)
	}
	f.Fuzz(loadAndUse)
}

// Random bytes seldom leave XML well-formed, so this removes or corrupts each part of a file, one at a time.
func TestNoMissingOrWrongPartPanics(t *testing.T) {
	file := readFile(t, "testdata/complete/protocol.xml")
	for pattern, replacements := range map[string][]string{
		`( \w+="[^"]*")`:                  {""},
		`(<\w+[^<>]*(?:/>|>[^<]*</\w+>))`: {""},
		`="([^"]*)"`:                      {"", "x", "-1", "100"},
		`>([^<\s][^<]*)</`:                {"", "x", "array"},
	} {
		for _, at := range regexp.MustCompile(pattern).FindAllStringSubmatchIndex(file, -1) {
			for _, replacement := range replacements {
				loadAndUse(t, file[:at[2]]+replacement+file[at[3]:])
			}
		}
	}
}
