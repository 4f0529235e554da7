//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	nats "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/natstest"
)

func expectCommand(t *testing.T, status int, says string, args ...string) {
	t.Helper()
	got, stdout, stderr := pollux(t, args...)
	require.Equal(t, status, got, stderr)
	assert.Regexp(t, says, stdout+stderr)
}

func TestASingleNodeMovesIntoACluster(t *testing.T) {
	url, dir := natstest.Start(t, nats.Options{}).ClientURL(), t.TempDir()
	asNode := func(dir, name string) string {
		return configure(t, dir, fmt.Sprintf("{name: a}]\ncluster: {nats: %q, node: %s, lease: 20s}\n#[", url, name))
	}
	t.Setenv("POLLUX_TOKEN", processToken)
	file := configure(t, dir, "{name: a}")
	single := start(t, file)
	t.Setenv("POLLUX_URL", single.url)
	expectCommand(t, 0, "", "set", "a", "last", "1")
	expectCommand(t, 0, "", "token", "create", "kept")
	expectCommand(t, 0, "not part of a cluster", "cluster", "status")
	expectCommand(t, 1, "names no cluster", "cluster", "import", file)
	expectCommand(t, 1, "another Pollux is using it", "cluster", "import", asNode(dir, "one"))
	require.NoError(t, single.Process.Signal(syscall.SIGTERM))
	require.NoError(t, single.Wait())

	key, err := os.ReadFile(filepath.Join(dir, "data", "pollux.key"))
	require.NoError(t, err)
	t.Setenv("POLLUX_KEY", string(key))
	expectCommand(t, 1, "move that into the cluster with `pollux cluster import`", "run", file)
	t.Setenv("POLLUX_KEY", "")
	expectCommand(t, 0, `Imported 5 records(?s:.*)POLLUX_KEY set to the text of .*pollux.key`, "cluster", "import", file)
	t.Setenv("POLLUX_KEY", string(key))

	two := start(t, asNode(t.TempDir(), "two"))
	t.Setenv("POLLUX_URL", two.url)
	assert.Equal(t, 1, two.entries("a"))
	expectCommand(t, 0, "kept", "token", "list")
	expectCommand(t, 1, "node two is running; stop all nodes", "cluster", "import", file)
	expectCommand(t, 1, "no other node is active", "cluster", "drain", "two")

	one := start(t, file)
	t.Setenv("POLLUX_URL", one.url)
	assert.Contains(t, string(one.call("GET", "../audit", "")), "set-parameter", "its logs are still served")
	expectCommand(t, 0, "two is drained", "cluster", "drain", "two")
	assert.Equal(t, 1, two.entries("a"))
	expectCommand(t, 0, `one +active .*\ntwo +drained +0 +0`, "cluster", "status")
	expectCommand(t, 0, "two is taking its share again", "cluster", "undrain", "two")
	expectCommand(t, 1, "node two is running", "cluster", "forget", "two")
	for _, p := range []*process{one, two} {
		require.NoError(t, p.Process.Signal(syscall.SIGTERM))
		require.NoError(t, p.Wait())
	}
	expectCommand(t, 1, "has been imported before", "cluster", "import", file)
	expectCommand(t, 0, "Imported 5 records", "cluster", "import", "--replace", file)
}
