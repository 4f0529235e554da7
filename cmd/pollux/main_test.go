package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/authoring/simulation"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// asProgram, in the environment, makes the test binary the real program.
const asProgram = "POLLUX_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	qactions.ServeIfWorker()
	simulation.ServeIfChild()
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func pollux(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = execute(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func TestExitStatuses(t *testing.T) {
	for line, want := range map[string]struct {
		status int
		says   string
	}{
		"--version":                             {0, "pollux version"},
		"pol":                                   {2, "Did you mean"},
		"poll":                                  {2, "Usage: pollux poll"},
		"poll testdata/ledger.xml --timeout 5":  {2, "with its unit"},
		"poll nowhere.xml":                      {2, "nowhere.xml cannot be read"},
		"poll testdata/ledger.xml --set last=7": {0, "entries (rows: 1)"},
		"poll testdata/ledger.xml --set last=x": {1, "error: set"},
		"validate testdata/ledger.xml":          {0, "ok"},
		"validate testdata/ledger.xml none.xml": {1, "none.xml:1:1: error"},
		"completion bsh":                        {2, "unknown command"},
		"run nowhere.yaml":                      {1, "nowhere.yaml:1:1: error"},
		"protocols copy nothing here":           {1, "no built-in protocol"},
		"backup --data testdata testdata/x":     {1, "not a data folder"},
	} {
		status, stdout, stderr := pollux(t, strings.Fields(line)...)
		assert.Equal(t, want.status, status, line)
		assert.Contains(t, stdout+stderr, want.says, line)
	}
}

func TestValidateAsJSON(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pollux.YML")
	require.NoError(t, os.WriteFile(file, []byte("\nlisen: x\n"), 0o600))
	status, stdout, _ := pollux(t, "validate", "--json", file, "testdata/ledger.xml")
	assert.Equal(t, 1, status)
	var findings protocols.Findings
	require.NoError(t, json.Unmarshal([]byte(stdout), &findings))
	assert.Equal(t, protocols.Findings{{
		Position: protocols.Position{File: file, Line: 2, Column: 1}, Severity: protocols.Error, Code: "unknown-key",
		Message: `unknown key "lisen"`, Remedy: `did you mean "listen"?`, Source: "lisen: x",
	}}, findings)
}

func TestValidateAsJSONKeepsTagsReadable(t *testing.T) {
	file := filepath.Join(t.TempDir(), "protocol.xml")
	require.NoError(t, os.WriteFile(file, []byte("<Protocol/>"), 0o600))
	_, stdout, _ := pollux(t, "validate", "--json", file)
	assert.Contains(t, stdout, `"source":"<Protocol/>"`)
}

func TestEveryCommandHasHelpAndAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		assert.NotEmpty(t, command.Short, command.CommandPath())
		if command.Runnable() {
			assert.Contains(t, command.Example, command.CommandPath())
		}
		for _, child := range command.Commands() {
			check(child)
		}
	}
	check(rootCommand())
}

func TestACopyOfABuiltInProtocolIsWholeOrAbsent(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, "protocol.xml")
	require.NoError(t, os.WriteFile(mine, []byte("<Protocol/>"), 0o600))
	status, _, stderr := pollux(t, "protocols", "copy", "nginx", dir)
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "nothing was written")
	assert.NoFileExists(t, filepath.Join(dir, "protocol.test.yaml"))

	require.NoError(t, os.Remove(mine))
	_, stdout, _ := pollux(t, "protocols", "copy", "nginx", dir)
	assert.Equal(t, "Wrote in "+dir+": protocol.test.yaml, protocol.xml\n", stdout)
	assert.FileExists(t, mine)
}

func TestAnErrorInSeveralSetsIsReportedOnce(t *testing.T) {
	_, _, stderr := pollux(t, "poll", "testdata/ledger.xml", "--set", "a", "--set", "b")
	assert.Equal(t, "pollux: --set takes name=value, or name[key]=value for a cell\n", stderr)
}
