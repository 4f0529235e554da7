package client

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestClusterStatusFailsOnAFault(t *testing.T) {
	for status, fault := range map[string]string{
		`"connected": true, "gone": ["b"]`:                   "",
		`"connected": true, "gone": ["b"], "dead": ["b"]`:    "node b has died",
		`"connected": false`:                                 "node a has lost touch with NATS",
		`"connected": true, "faults": ["the store is full"]`: "the store is full",
	} {
		for _, asJSON := range []bool{false, true} {
			c, out := commands(t, script{says(http.StatusOK, "application/json", `{"enabled": true, "node": "a", `+status+`}`)})
			c.JSON = asJSON
			if err := c.ClusterStatus(t.Context()); fault == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, fault)
			}
			assert.NotEmpty(t, out.String(), "it prints what it knows all the same")
		}
	}
}

func TestADrainEndsWhenTheLastActiveNodeGoes(t *testing.T) {
	c, _ := commands(t, script{
		says(http.StatusOK, "application/json", "{}"),
		says(http.StatusOK, "application/json", `{"nodes": [{"name": "a", "state": "draining", "elements": 3}]}`),
	})
	assert.ErrorContains(t, c.Drain(t.Context(), "a", time.Hour), "the last active node has gone")
}
