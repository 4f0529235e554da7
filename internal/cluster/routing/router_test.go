package routing

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/internal/cluster"
	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/ownership"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/web/api"
)

func TestTheClustersErrorsHaveStatuses(t *testing.T) {
	for err, want := range map[error]int{
		cluster.ErrLastNode: 409, lease.ErrTaken: 409, relay.ErrUnknown: 504, bus.ErrFull: 507, assert.AnError: 0,
		cluster.ErrUnplaced: 503, lease.ErrLapsed: 503, bus.ErrUnreachable: 503, bus.ErrNotOurs: 503, ownership.ErrLost: 503, relay.ErrNotSent: 503,
	} {
		status, logged := new(Router).Classify(fmt.Errorf("wrapped: %w", err))
		assert.Equal(t, want, status, err)
		assert.Equal(t, errors.Is(err, lease.ErrLapsed) || errors.Is(err, bus.ErrUnreachable), logged, err)
	}
}

func TestAnUnknownPolicyIsAnError(t *testing.T) {
	assert.ErrorContains(t, new(Router).Route(&api.ClusterRequest{}), "not implemented")
}

func TestANodesSummaryLeavesTheDefinitionsLabelsAlone(t *testing.T) {
	fallback := api.Element{Name: "amp", State: "broken", Labels: map[string]string{"site": "north"}}
	summary := readSummary(strings.NewReader(`{"name": "amp", "state": "running", "labels": {"site": "south"}}`), fallback)
	assert.Equal(t, api.Element{Name: "amp", State: "running", Labels: map[string]string{"site": "south"}}, summary)
	assert.Equal(t, map[string]string{"site": "north"}, fallback.Labels)
	assert.Equal(t, fallback, readSummary(strings.NewReader(`{"state": "running", "labels": 1}`), fallback), "an unreadable reply")
}
