package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/natstest"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

var clusterKey = strings.Repeat("01", 32)

// newCluster starts NATS, and returns the setting that makes a node of a site.
func newCluster(t *testing.T) func(node string) string {
	t.Setenv(store.KeyVariable, clusterKey)
	url := natstest.Start(t, nats.Options{}).ClientURL()
	return func(node string) string { return fmt.Sprintf("cluster: {nats: %q, node: %s, lease: 1m}\n", url, node) }
}

func TestANodeThatWasRefusedForItsKeyStartsWithTheRightOne(t *testing.T) {
	node := newCluster(t)
	newSite(t).start(node("a"))
	s := newSite(t)
	for _, key := range []string{"", strings.Repeat("02", 32)} {
		t.Setenv(store.KeyVariable, key)
		require.ErrorContains(t, Run(t.Context(), s.options(node("b"))), "every node")
	}
	t.Setenv(store.KeyVariable, clusterKey)
	require.NoError(t, s.start(node("b")).Close())

	require.ErrorContains(t, Run(t.Context(), s.options(node("b")+"listen: "+s.device.Listener.Addr().String())), "change `listen`")
	t.Setenv(store.KeyVariable, strings.Repeat("02", 32))
	assert.ErrorContains(t, Run(t.Context(), s.options("")), "first started with", "a folder that has been used keeps its key")
}

func TestAnElementThatMovesIsNotLoggedAsStopped(t *testing.T) {
	const elements = "elements: [{name: moved}, {name: stopped}]"
	node, s := newCluster(t), newSite(t)
	a := s.start(node("a") + elements)
	a.Fleet().Get("stopped").Stop()
	other := newSite(t)
	other.device = s.device
	other.start(node("b") + elements)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.NoError(c, a.node.Drain(t.Context(), true))
		assert.Empty(c, a.Fleet().List())
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, a.Close())
	assert.Contains(t, s.log(), `"state is stopped" element=stopped`)
	assert.NotContains(t, s.log(), `"state is stopped" element=moved`)
}
