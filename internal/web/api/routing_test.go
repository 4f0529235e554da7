package api

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

func TestEveryRouteHasARoutingPolicy(t *testing.T) {
	ordered := []RoutingPolicy{MergeList, MergeListDescending, MergeAlarms, MergePorts, MergeLog}
	routes := New(Options{}).routes
	require.NotEmpty(t, routes)
	for _, r := range routes {
		assert.NotZero(t, r.routing, r.id)
		assert.Equal(t, strings.Contains(r.pattern, "{element}"), r.routing == ElementOwner || r.routing == LocalDefinition, r.id)
		assert.Equal(t, slices.Contains(ordered, r.routing), r.orderBy != "", r.id)
	}
}

func TestTheLowerOfTheAPIsAndTheClustersStatusWins(t *testing.T) {
	const unavailable = http.StatusServiceUnavailable
	assert.Equal(t, http.StatusInternalServerError, statusOf(assert.AnError, 0))
	assert.Equal(t, unavailable, statusOf(assert.AnError, unavailable))
	assert.Equal(t, http.StatusNotFound, statusOf(fleet.ErrNotFound, unavailable))
	assert.Equal(t, unavailable, statusOf(store.ErrFull, unavailable))
	assert.Equal(t, http.StatusInternalServerError, statusOf(engine.ErrNotSaved, http.StatusConflict), "the set has been made")
}
