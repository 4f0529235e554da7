package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	amplifier       = "../../examples/snmp/protocol.xml"
	amplifierValues = "../../examples/snmp/amplifier.snmprec"
	mixedProtocol   = "../../internal/authoring/protocoltest/testdata/mixed.xml"
	mixedWalk       = "../../internal/authoring/protocoltest/testdata/snmp/device.txt"
)

// simulateAgent runs `pollux simulate`. It returns the address, and a function that ends it and returns its output.
func simulateAgent(t *testing.T, args ...string) (address string, stop func() string) {
	ctx, cancel := context.WithCancel(t.Context())
	output, input := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		defer input.Close()
		execute(ctx, append([]string{"simulate", "--listen", "127.0.0.1:0"}, args...), input, input)
	})
	lines := bufio.NewReader(output)
	first, _ := lines.ReadString('\n')
	var rest []byte
	running.Go(func() { rest, _ = io.ReadAll(lines) })
	stop = func() string {
		cancel()
		running.Wait()
		return string(rest)
	}
	t.Cleanup(func() { stop() })
	_, address, found := strings.Cut(strings.TrimSpace(first), " values at ")
	require.True(t, found, first)
	return address, stop
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestARecordingOfAnAgentHoldsWhatWasAskedForBeforeAnySet(t *testing.T) {
	withSecret := filepath.Join(t.TempDir(), "walk")
	require.NoError(t, os.WriteFile(withSecret, []byte(contentOf(t, amplifierValues)+"1.3.6.1.4.1.32473.1.5.0|4|follows the table\n"), 0o600))
	for _, version := range []string{"1", "2c"} {
		address, stop := simulateAgent(t, withSecret)
		recording := filepath.Join(t.TempDir(), "hpa.snmprec")
		for _, sets := range [][]string{nil, {"--set", "moduleLabel[1]=unprinted"}} { // the second replaces the first
			status, _, stderr := pollux(t, append([]string{"poll", amplifier, address, "--snmp-version", version, "--timeout", "1m", "--record", recording}, sets...)...)
			require.Zero(t, status, stderr)
			assert.Equal(t, contentOf(t, amplifierValues), contentOf(t, recording))
		}
		printed := stop()
		assert.Contains(t, printed, "Set 1.3.6.1.4.1.32473.1.4.1.2.1  noError")
		assert.NotContains(t, printed, "unprinted")
	}
}

func TestARecordingHidesAValueThatIsTheCommunity(t *testing.T) {
	t.Setenv("POLLUX_COMMUNITY", "hpa-1")
	address, _ := simulateAgent(t, amplifierValues)
	recording := filepath.Join(t.TempDir(), "hpa.snmprec")
	status, _, stderr := pollux(t, "poll", amplifier, address, "--timeout", "1m", "--record", recording)
	require.Zero(t, status, stderr)
	assert.Contains(t, contentOf(t, recording), "1.3.6.1.2.1.1.5.0|4|***\n")
}

func TestAMixedProtocolIsRecordedAndComparedWithAFileOfEachKind(t *testing.T) {
	t.Setenv("POLLUX_AUTH_PASSWORD", "auth-secret")
	t.Setenv("POLLUX_PRIV_PASSWORD", "priv-secret")
	user := []string{"--snmp-user", "ops", "--snmp-auth", "SHA-256", "--snmp-priv", "AES"}
	address, _ := simulateAgent(t, append(user, mixedWalk)...)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }))
	defer web.Close()
	dir := t.TempDir()
	har, values, edited := filepath.Join(dir, "a.har"), filepath.Join(dir, "a.snmprec"), filepath.Join(dir, "new.xml")
	poll := append([]string{"poll", mixedProtocol, web.URL, "--connection", address, "--timeout", "1m", "--details", "--record", har}, user...)

	_, _, stderr := pollux(t, poll...)
	assert.Contains(t, stderr, "the SNMP traffic was not recorded")
	status, stdout, stderr := pollux(t, append(poll, "--record", values)...)
	require.Zero(t, status, stderr)
	assert.NotContains(t, stderr, "not recorded")
	assert.Contains(t, contentOf(t, values), "1.3.6.1.4.1.32473.1.2.0|4x|414243000000\n")
	assert.NotContains(t, contentOf(t, har), "snmp:")
	assert.NotRegexp(t, "-secret|pin42", stdout+contentOf(t, values))

	changes := strings.NewReplacer("octetstringhex", "octetstring", "32473.1.3.0", "32473.1.8.0")
	require.NoError(t, os.WriteFile(edited, []byte(changes.Replace(contentOf(t, mixedProtocol))), 0o600))
	status, stdout, stderr = pollux(t, "diff", mixedProtocol, edited, har, values)
	assert.Equal(t, 1, status, stderr)
	assert.Contains(t, stdout, `"41.42.43.00.00.00" -> "ABC"`)
	assert.Contains(t, stdout, "new  Get 1.3.6.1.4.1.32473.1.8.0 has no value")
	status, stdout, _ = pollux(t, "diff", mixedProtocol, mixedProtocol, har, values)
	assert.Zero(t, status, stdout)
	status, _, stderr = pollux(t, "diff", amplifier, amplifier, har)
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "neither version has a connection")
}

func TestASimulatedAgentFailsAsItIsTold(t *testing.T) {
	address, _ := simulateAgent(t, amplifierValues, "--fault", "generr", "--every", "2")
	status, stdout, stderr := pollux(t, "poll", amplifier, address, "--timeout", "1m")
	assert.Equal(t, 1, status)
	assert.Contains(t, stdout+stderr, "genErr")

	status, _, stderr = pollux(t, "simulate", amplifierValues, "--fault", "503")
	assert.NotZero(t, status)
	assert.Contains(t, stderr, `--fault cannot be "503"; use timeout, malformed, or an error status`)
}

func TestAnSNMPUsersPasswordIsAskedForByItsVariable(t *testing.T) {
	t.Setenv("POLLUX_AUTH_PASSWORD", "")
	status, _, stderr := pollux(t, "poll", amplifier, "127.0.0.1:1", "--snmp-user", "ops", "--snmp-auth", "MD5")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "--snmp-auth needs a password; set POLLUX_AUTH_PASSWORD")
}
