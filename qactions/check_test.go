package qactions_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

var update = flag.Bool("update", false, "rewrite the expected findings in testdata")

func TestCheck(t *testing.T) {
	folders, err := filepath.Glob("testdata/findings/*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			_, findings := protocols.LoadFS(os.DirFS(folder), "protocol.xml", qactions.Check)
			var got strings.Builder
			for _, f := range findings {
				got.WriteString(f.String() + "\n")
			}
			path := filepath.Join(folder, "expected.txt")
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(got.String()), 0o600))
			}
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(want), got.String())
		})
	}
}

func TestAScriptThatOverwhelmsTheCompilerIsAFinding(t *testing.T) {
	for name, code := range map[string]string{
		"operators": "let a = 1; a" + strings.Repeat("+a", 3_000_000),
		"constant":  "const big = 10n ** 1000000000n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var checker qactions.Checker
			defer checker.Close()
			p, findings := protocols.LoadFS(files(usualParams(), scripts("return", code, code)), "p.xml", checker.Check)
			assert.Nil(t, p)
			refusals := slices.DeleteFunc(findings, func(f protocols.Finding) bool { return f.Severity != protocols.Error })
			require.Len(t, refusals, 1, "the first one ends the check")
			assert.Regexp(t, `^p\.xml:3:\d+: error: the script cannot be compiled: the compiler .*\[script-limit\]$`, refusals[0].String())

			p, findings = protocols.LoadFS(files(usualParams(), scripts("return")), "p.xml", checker.Check)
			assert.NotNil(t, p, "the next protocol: %v", findings)
		})
	}
}

func TestAScriptsWarningsAreBounded(t *testing.T) {
	var code strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&code, "protocol.getParameter('%d%s');\n", i, strings.Repeat("x", 2000))
	}
	_, findings := protocols.LoadFS(files(usualParams(), scripts(code.String())), "p.xml", qactions.Check)
	findings = slices.DeleteFunc(findings, func(f protocols.Finding) bool { return f.Code != "script-parameter" })
	require.Len(t, findings, 200)
	assert.Less(t, len(findings[0].Message), 1100)
}
