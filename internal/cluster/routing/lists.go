package routing

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/web/api"
)

// The directions of a sorted list.
const ascending, descending = 1, -1

// nodePage is one node's page of a list. Merging removes items from its front.
type nodePage struct {
	node string
	api.List[json.RawMessage]
	first gjson.Result // the ordering member of its first item
}

// chooser picks one of two nodes' versions of the same item.
type chooser func(a, b json.RawMessage) json.RawMessage

// chooseFirst is for items that two nodes list only when their element has just moved.
func chooseFirst(a, _ json.RawMessage) json.RawMessage { return a }

// chooseHoldersQueue picks the queue of the node that holds an IP:port. A node that has handed the port over has an idle
// queue, unless it is asking for the port back. It then appears as "node NAME" among those waiting in the holder's queue.
func chooseHoldersQueue(a, b json.RawMessage) json.RawMessage {
	for _, path := range []string{`waiting.#(%"node *")`, "since"} {
		if gjson.GetBytes(a, path).Exists() {
			return a
		}
		if gjson.GetBytes(b, path).Exists() {
			return b
		}
	}
	return a
}

// mergeSorted merges a list about the running elements. All nodes understand the same cursor.
func (rt *Router) mergeSorted(r *api.ClusterRequest, direction int, choose chooser) error {
	if r.Relayed {
		return rt.serveRunning(r)
	}
	if err := rt.node.Permit(); err != nil { // an empty list of alarms would look as if all were well
		return err
	}
	cursor := r.HTTP.URL.Query().Get("cursor")
	return rt.mergeLists(r, rt.node.LiveNodes(), func(string) string { return cursor }, sortedMerger(r.OrderBy, direction, choose))
}

// mergeAlarms lets a node without its lease list its own faults, which explain why it knows no other alarms.
// The reply then names every node as missing.
func (rt *Router) mergeAlarms(r *api.ClusterRequest) error {
	if r.Relayed || rt.node.Permit() == nil || !r.Caller.Unlimited() ||
		r.HTTP.URL.Query().Get("element") != "" || len(rt.alarms.Faults()) == 0 {
		return rt.mergeSorted(r, ascending, chooseFirst)
	}
	r.SetMissing(rt.node.LiveNodes())
	api.SetMissingHeader(r.Writer, r.Missing())
	return r.Serve()
}

// mergeLog merges a log that each node keeps. The client's cursor holds one cursor for each node.
func (rt *Router) mergeLog(r *api.ClusterRequest) error {
	if r.Relayed {
		return r.Serve()
	}
	cursors, err := api.DecodeCursor[map[string]string](api.Page{Cursor: r.HTTP.URL.Query().Get("cursor")})
	if err != nil {
		return err
	}
	return rt.mergeLists(r, rt.node.KnownNodes(), func(node string) string { return cursors[node] }, logMerger(r.OrderBy, cursors))
}

// merger takes up to limit items from the fronts of some pages, and returns them with the cursor that follows them.
type merger func(pages []*nodePage, limit int) (items []json.RawMessage, next string)

func sortedMerger(member string, direction int, choose chooser) merger {
	return func(pages []*nodePage, limit int) (items []json.RawMessage, next string) {
		for page := range interleave(pages, member, func(a, b gjson.Result) int { return direction * strings.Compare(a.Str, b.Str) }) {
			if page.Cursors[0] == next { // another node has listed the same item
				items[len(items)-1] = choose(items[len(items)-1], page.Items[0])
				continue
			}
			if len(items) == limit {
				break
			}
			items, next = append(items, page.Items[0]), page.Cursors[0]
		}
		return items, next
	}
}

func logMerger(member string, start map[string]string) merger {
	return func(pages []*nodePage, limit int) (items []json.RawMessage, next string) {
		cursors := map[string]string{}
		maps.Copy(cursors, start)
		for page := range interleave(pages, member, func(a, b gjson.Result) int { return b.Time().Compare(a.Time()) }) {
			if len(items) == limit {
				break
			}
			items, cursors[page.node] = append(items, page.Items[0]), page.Cursors[0]
		}
		return items, api.EncodeCursor(cursors)
	}
}

// interleave repeatedly yields the page whose first item comes next, and then removes that item. It stops when it has
// emptied a page whose node has more items, because their order is not known.
func interleave(pages []*nodePage, member string, compare func(a, b gjson.Result) int) func(func(*nodePage) bool) {
	return func(yield func(*nodePage) bool) {
		left := slices.DeleteFunc(slices.Clone(pages), func(p *nodePage) bool { return len(p.Items) == 0 })
		for _, p := range left {
			p.first = gjson.GetBytes(p.Items[0], member)
		}
		for len(left) > 0 {
			p := slices.MinFunc(left, func(a, b *nodePage) int { return cmp.Or(compare(a.first, b.first), strings.Compare(a.node, b.node)) })
			if !yield(p) {
				return
			}
			p.Items, p.Cursors = p.Items[1:], p.Cursors[1:]
			switch {
			case len(p.Items) > 0:
				p.first = gjson.GetBytes(p.Items[0], member)
			case p.Next != nil:
				return
			default:
				left = slices.DeleteFunc(left, func(other *nodePage) bool { return other == p })
			}
		}
	}
}

func (rt *Router) mergeLists(r *api.ClusterRequest, nodes []string, cursorFor func(node string) string, merge merger) error {
	ctx, cancel := context.WithCancel(r)
	defer cancel()
	var pages []*nodePage
	merged := api.List[json.RawMessage]{Items: []json.RawMessage{}}
	for p := range rt.askAll(ctx, nodes, func(node string) relay.Request { return pageRequest(r, cursorFor(node)) }) {
		if !p.failed() && p.Status != http.StatusOK { // the query is wrong, and every node would say the same
			copyReply(r, p.Reply, cancel)
			return nil
		}
		page := &nodePage{node: p.node}
		read := !p.failed() && json.NewDecoder(p).Decode(&page.List) == nil
		if read {
			pages = append(pages, page)
		}
		if !read || p.partial() {
			merged.Missing = append(merged.Missing, p.node)
		}
	}
	if len(pages) == 0 {
		return cmp.Or[error](r.Err(), api.Refuse(http.StatusServiceUnavailable, "no node can give its part; their logs say why"))
	}
	limit, _ := strconv.Atoi(r.HTTP.URL.Query().Get("limit")) // the nodes have checked it
	items, next := merge(pages, cmp.Or(limit, api.DefaultLimit))
	if slices.ContainsFunc(pages, func(p *nodePage) bool { return len(p.Items) > 0 || p.Next != nil }) {
		merged.Next = &next
	}
	merged.Items = append(merged.Items, items...)
	slices.Sort(merged.Missing)
	api.SetMissingHeader(r.Writer, merged.Missing)
	r.Writer.Header().Set("Content-Type", "application/json")
	out := json.NewEncoder(r.Writer)
	out.SetEscapeHTML(false)
	_ = out.Encode(merged) // it fails only when the client has gone
	return nil
}

func pageRequest(r *api.ClusterRequest, cursor string) relay.Request {
	query := r.HTTP.URL.Query()
	query.Set("cursor", cursor)
	request := newRequest(r, http.MethodGet, r.HTTP.URL.Path+"?"+query.Encode())
	request.Header.Set(api.CursorsHeader, "true")
	return request
}
