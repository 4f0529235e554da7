package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOutputFileReplacesOnlyAFileOfItsKind(t *testing.T) {
	const protocol = `<?xml version="1.0"?><Protocol><Name>Mine</Name></Protocol>`
	for _, line := range []string{"poll testdata/ledger.xml --record", "test nginx --junit"} {
		file := filepath.Join(t.TempDir(), "file.xml")
		args := append(strings.Fields(line), file)
		for range 2 {
			status, _, stderr := pollux(t, args...)
			require.Zero(t, status, "%s: %s", line, stderr)
		}
		require.NoError(t, os.WriteFile(file, []byte(protocol), 0o600))
		status, _, stderr := pollux(t, args...)
		assert.Equal(t, usageStatus, status, line)
		assert.Contains(t, stderr, "is not replaced", line)
		kept, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, protocol, string(kept), line)
	}
	t.Setenv("POLLUX_TOKEN", "") // so that no server is called
	_, _, stderr := pollux(t, "stream", "e", "--har", "testdata/ledger.xml")
	assert.Contains(t, stderr, "is not replaced")
}

func TestAZeroFlagValueIsRefused(t *testing.T) {
	t.Setenv("POLLUX_TOKEN", "") // so that no server is called
	for _, line := range []string{
		"poll testdata/ledger.xml --timeout 0s", "poll testdata/ledger.xml --max-body 0", "test nginx --timeout 0s",
		"diff nginx nginx none.har --timeout 0s", "token create ci --expires 0d",
	} {
		status, _, stderr := pollux(t, strings.Fields(line)...)
		assert.Equal(t, usageStatus, status, line)
		assert.Contains(t, stderr, "cannot be zero", line)
	}
}
