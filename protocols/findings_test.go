package protocols_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

// generatedCases are the codes whose files are too large, or too absent, to keep under testdata.
func generatedCases() map[string][]byte {
	return map[string][]byte{
		"unreadable":        nil,
		"too-large":         make([]byte, protocols.MaxFileSize+1),
		"too-deep":          []byte("<Protocol>" + strings.Repeat("<a>", 1000)),
		"too-many-findings": []byte("<Protocol><Name>a</Name>" + strings.Repeat("<Name/>", 6000) + "</Protocol>"),
	}
}

func codes(findings protocols.Findings) (found []string) {
	for _, f := range findings {
		found = append(found, f.Code)
	}
	return found
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// declaredCodes returns the value of every code constant in the loader's source.
func declaredCodes(t *testing.T) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`\b[cC]ode\w+ += "(.+)"`).FindAllStringSubmatch(readFile(t, "codes.go")+readFile(t, "schema/check.go"), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found)
	return found
}

func TestEachCodeHasABrokenFile(t *testing.T) {
	generated := generatedCases()
	for _, code := range declaredCodes(t) {
		t.Run(code, func(t *testing.T) {
			if data, ok := generated[code]; ok {
				_, findings := loadBytes(data)
				if data == nil {
					_, findings = withHTTP().Load(filepath.Join(t.TempDir(), "absent.xml"))
				}
				assert.Contains(t, codes(findings), code)
				return
			}
			dir := filepath.Join("testdata", "findings", code)
			p, findings := loadBytes([]byte(readFile(t, filepath.Join(dir, "protocol.xml"))))
			var got strings.Builder
			for _, f := range findings {
				fmt.Fprintln(&got, f)
			}
			if *update {
				require.NoError(t, os.WriteFile(filepath.Join(dir, "expected.txt"), []byte(got.String()), 0o600))
			}
			assert.Equal(t, readFile(t, filepath.Join(dir, "expected.txt")), got.String())
			assert.Equal(t, []string{code}, slices.Compact(codes(findings)), "one mistake must not set off findings of another kind")
			assert.Equal(t, findings.HasErrors(), p == nil)
		})
	}
}

func TestChecksRunBesideErrorsAndGetTheirLines(t *testing.T) {
	check := func(p *protocols.Protocol) protocols.Findings {
		return protocols.Findings{{Position: p.QActions[0].Source.Pos, Severity: protocols.Warning, Code: "from-check"}}
	}
	script := `<QActions><QAction id="1" options="precompile">é = 1;</QAction></QActions>`
	_, findings := loadBytes([]byte("<Protocol>\n"+script+"\n<Type>gpib</Type></Protocol>"), check)
	require.Equal(t, []string{"missing", "from-check", "unsupported"}, codes(findings))
	assert.Equal(t, script, findings[1].Source)
}

func TestALongLineIsCutAroundTheFinding(t *testing.T) {
	padding := strings.Repeat("<Vendor>é</Vendor>", 1000)
	_, findings := loadBytes([]byte("<Protocol><Name>a</Name>" + padding + "<Vendr/>" + padding + "</Protocol>"))
	require.Len(t, findings, 1)
	assert.Equal(t, 1+24+18*1000, findings[0].Column)
	assert.Regexp(t, `^….{100,250}<Vendr/>.{100,250}…$`, findings[0].Source)
}

func TestSourceLinesHideSecrets(t *testing.T) {
	_, findings := loadBytes([]byte(`<Session password="a b" id='1'><Request url="/?key=k&amp;api_key=abc"><Header key="X-Token">xy</Header>`))
	require.Len(t, findings, 1)
	assert.Equal(t, `<Session password="***" id='1'><Request url="/?key=k&amp;api_key=***"><Header key="X-Token">**</Header>`, findings[0].Source)
}

func TestAWriteParameterBetweenColumnsGetsAWarning(t *testing.T) {
	_, findings := loadBytes([]byte(`<Protocol><Name>a</Name><Params><Param id="1"><Name>t</Name><Type>array</Type><ArrayOptions>
		<ColumnOption idx="0" pid="2"/><ColumnOption idx="1" pid="3"/><ColumnOption idx="2" pid="4"/></ArrayOptions></Param>
		<Param id="2"><Name>a</Name><Type>read</Type></Param><Param id="3"><Name>b</Name><Type>write</Type></Param>
		<Param id="4"><Name>c</Name><Type>read</Type></Param></Params></Protocol>`))
	assert.Equal(t, []string{"table-column"}, codes(findings))
	assert.False(t, findings.HasErrors())
}

func TestAnEmptyFileIsNoProtocol(t *testing.T) {
	_, findings := loadBytes(nil)
	assert.Equal(t, []string{"not-a-protocol"}, codes(findings))
}
