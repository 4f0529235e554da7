package api

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOfTwoNodesQueuesTheHoldersIsShown(t *testing.T) {
	const (
		idle     = `{"busy": false, "waiting": []}`
		busy     = `{"busy": true, "serving": "a", "since": "2026-01-01T00:00:00Z", "waiting": ["b", "c"]}`
		askedFor = `{"busy": true, "serving": "d", "since": "2026-01-01T00:00:00Z", "waiting": ["e", "node one"]}`
	)
	for _, c := range []struct{ holder, other string }{{busy, idle}, {askedFor, idle}, {askedFor, busy}} {
		holder, other := json.RawMessage(c.holder), json.RawMessage(c.other)
		assert.JSONEq(t, c.holder, string(holdersQueue(holder, other)))
		assert.JSONEq(t, c.holder, string(holdersQueue(other, holder)))
	}
}
