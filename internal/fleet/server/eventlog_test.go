package server

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
)

func TestEachPanicIsLoggedWithItsStack(t *testing.T) {
	s := newSite(t)
	server := s.start("elements: [{name: a, state: paused}]")
	for _, stack := range []string{"first.go:1", "second.go:2"} {
		server.events.Failed(server.Fleet().Get("a").Element, engine.Failure{Cause: engine.CausePanic, Message: "bug", Stack: stack})
	}
	require.NoError(t, server.Close())
	assert.Regexp(t, "level=ERROR .*element=a cause=panic error=bug stack=first.go:1\n.*stack=second.go:2", s.log())
}
