package protocoltest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProtocolThatMixesHTTPAndSNMP(t *testing.T) {
	t.Parallel()
	status, output := run(t, Options{Targets: []string{"testdata/snmp"}})
	assert.Equal(t, Passed, status, output)
}

func TestMistakesInSNMPRepliesAreNamed(t *testing.T) {
	t.Parallel()
	status, output := run(t, Options{Targets: []string{"testdata/snmp-mistakes"}})
	assert.Equal(t, Broken, status)
	assert.Equal(t, read(t, "testdata/snmp-mistakes/output.txt"), output)
}

func TestUpdateWritesSetsButNotReads(t *testing.T) {
	t.Parallel()
	path := filepath.Join(scratch(t), "snmp", "mixed.test.yaml")
	const start = "protocol: ../mixed.xml\nreplies: [snmp: device.txt]\ntests:\n  - name: a\n    steps:\n      - set: {level: 9}\n        expect:\n"
	require.NoError(t, os.WriteFile(path, []byte(start+"          sets: [Set 1.3.6.1.4.1.32473.1.1.0 = Integer 8]\n"), 0o600))
	status, output := run(t, Options{Targets: []string{path}})
	assert.Equal(t, Failed, status)
	assert.Contains(t, output, "got Set 1.3.6.1.4.1.32473.1.1.0 = Integer 9")

	require.NoError(t, os.WriteFile(path, []byte(start), 0o600))
	status, output = run(t, Options{Targets: []string{path}, Update: true})
	assert.Equal(t, Passed, status, output)
	assert.Contains(t, read(t, path), "sets:\n            - Set 1.3.6.1.4.1.32473.1.1.0 = Integer 9\n")
	assert.NotContains(t, read(t, path), "Get")
}
