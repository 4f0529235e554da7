package routing

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/web/api"
)

func TestOfTwoNodesQueuesTheHoldersIsShown(t *testing.T) {
	const (
		idle     = `{"busy": false, "waiting": []}`
		busy     = `{"busy": true, "serving": "a", "since": "2026-01-01T00:00:00Z", "waiting": ["b", "c"]}`
		askedFor = `{"busy": true, "serving": "d", "since": "2026-01-01T00:00:00Z", "waiting": ["e", "node one"]}`
	)
	for _, c := range []struct{ holder, other string }{{busy, idle}, {askedFor, idle}, {askedFor, busy}} {
		holder, other := json.RawMessage(c.holder), json.RawMessage(c.other)
		assert.JSONEq(t, c.holder, string(chooseHoldersQueue(holder, other)))
		assert.JSONEq(t, c.holder, string(chooseHoldersQueue(other, holder)))
	}
}

// pageOf returns a node's page whose items have these ids. Each item's cursor is its id.
func pageOf(node string, more bool, ids ...string) *nodePage {
	page := &nodePage{node: node}
	for _, id := range ids {
		page.Items, page.Cursors = append(page.Items, fmt.Appendf(nil, `{"id": %q}`, id)), append(page.Cursors, id)
	}
	if more {
		page.Next = &ids[len(ids)-1]
	}
	return page
}

func idsOf(items []json.RawMessage) (ids []string) {
	for _, item := range items {
		ids = append(ids, gjson.GetBytes(item, "id").Str)
	}
	return ids
}

func TestSortedPagesAreMergedWithoutGapsOrDuplicates(t *testing.T) {
	for name, c := range map[string]struct {
		pages            []*nodePage
		direction, limit int
		want             []string
	}{
		"interleaved":       {[]*nodePage{pageOf("x", false, "a", "c"), pageOf("y", false), pageOf("z", false, "b")}, ascending, 9, []string{"a", "b", "c"}},
		"descending":        {[]*nodePage{pageOf("x", false, "c", "a"), pageOf("y", false, "b")}, descending, 9, []string{"c", "b", "a"}},
		"listed twice":      {[]*nodePage{pageOf("x", false, "a", "b"), pageOf("y", false, "b", "c")}, ascending, 9, []string{"a", "b", "c"}},
		"limited":           {[]*nodePage{pageOf("x", false, "a", "c"), pageOf("y", false, "b")}, ascending, 2, []string{"a", "b"}},
		"one node has more": {[]*nodePage{pageOf("x", true, "a", "b"), pageOf("y", false, "d")}, ascending, 9, []string{"a", "b"}},
	} {
		items, next := sortedMerger("id", c.direction, chooseFirst)(c.pages, c.limit)
		assert.Equal(t, c.want, idsOf(items), name)
		assert.Equal(t, c.want[len(c.want)-1], next, name)
	}
}

func TestALogsCursorKeepsThePositionOfEveryNode(t *testing.T) {
	const first, second, third = "2027-01-01T00:00:01Z", "2027-01-01T00:00:02Z", "2027-01-01T00:00:03Z"
	pages := []*nodePage{pageOf("x", false, third, first), pageOf("y", false, second)}
	items, next := logMerger("id", map[string]string{"x": "old", "down": "kept"})(pages, 2)
	assert.Equal(t, []string{third, second}, idsOf(items))
	assert.Equal(t, api.EncodeCursor(map[string]string{"x": third, "y": second, "down": "kept"}), next)
}
