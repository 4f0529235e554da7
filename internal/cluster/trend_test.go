//go:build unix

package cluster_test

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// trend returns the items of all a trend's pages, or nil unless every node has given its part of each.
func (n *node) trend(path string) (items []gjson.Result) {
	for cursor := ""; ; {
		page := n.call("GET "+path+"&cursor="+cursor, "")
		if page.status != http.StatusOK || page.Get("missing").Exists() {
			return nil
		}
		items, cursor = append(items, page.Get("items").Array()...), page.Get("next").Str
		if cursor == "" {
			return items
		}
		require.Less(n.t, len(items), 10_000, "the pages do not end")
	}
}

// verifyTrend checks the trend of an element whose node has failed. Its device counts polls, so its values only rise.
func verifyTrend(n *node, element string) {
	t := n.t
	t.Helper()
	path := fmt.Sprintf("/elements/%s/parameters/polls/trend?to=%s", element, time.Now().UTC().Format(time.RFC3339Nano))
	for _, step := range []string{"raw", "1s"} {
		var whole, paged []gjson.Result
		await(t, "the whole trend", func() bool {
			whole = n.trend(path + "&limit=1000&step=" + step)
			paged = n.trend(fmt.Sprintf("%s&limit=%d&step=%s", path, 1+len(whole)/50, step)) // a slow run has more items
			again := n.trend(path + "&limit=1000&step=" + step)
			return whole != nil && paged != nil && slices.Equal(pluck(whole, "@this"), pluck(again, "@this"))
		})
		assert.Equal(t, pluck(whole, "@this"), pluck(paged, "@this"), step)
		last, gaps := 0.0, 0
		for _, item := range whole {
			if value := item.Get("value"); value.Type == gjson.Null {
				gaps++
			} else {
				assert.GreaterOrEqual(t, value.Num, last, "at %s", item.Get("time"))
				last = value.Num
			}
		}
		assert.True(t, gaps > 0 || step != "raw", "nothing is known of the time in which no node had it")
	}
}
