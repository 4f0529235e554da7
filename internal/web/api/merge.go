package api

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/web/api/metrics"
)

const defaultLimit = 1000 // Page's

// nodePage is one node's page of a list, less the items that have been taken from its front.
type nodePage struct {
	node string
	list[json.RawMessage]
	first gjson.Result // what its first item is ordered by
}

// mergedBy is for a list of what the running elements have, in order of a member that no two items share.
// All nodes understand the same cursor. Two nodes list an item only when it has just moved.
func mergedBy(member string) reach {
	return mergedInOrder(member, +1, eitherItem)
}

// mergedDownBy is mergedBy for a list in descending order.
func mergedDownBy(member string) reach { return mergedInOrder(member, -1, eitherItem) }

func eitherItem(first, _ json.RawMessage) json.RawMessage { return first }

// mergedChoosing is mergedBy for items of which each node may have its own account.
func mergedChoosing(member string, choose func(a, b json.RawMessage) json.RawMessage) reach {
	return mergedInOrder(member, +1, choose)
}

func mergedInOrder(member string, direction int, choose func(a, b json.RawMessage) json.RawMessage) reach {
	return func(x *crossing) error {
		if x.relayed {
			return x.serveRunning()
		}
		if err := x.Cluster.Permit(); err != nil { // an empty list of alarms would look like good news
			return err
		}
		cursor := x.request.URL.Query().Get("cursor")
		return x.mergeLists(x.Cluster.Live(), func(string) string { return cursor }, func(pages []*nodePage, limit int) (items []json.RawMessage, next string) {
			for page := range interleave(pages, member, func(a, b gjson.Result) int { return direction * strings.Compare(a.Str, b.Str) }) {
				if page.Places[0] == next {
					items[len(items)-1] = choose(items[len(items)-1], page.Items[0])
					continue
				} else if len(items) == limit {
					break
				}
				items, next = append(items, page.Items[0]), page.Places[0]
			}
			return items, next
		})
	}
}

// mergedLog is for a log that each node keeps, newest first by a member. Its cursor holds one for each node.
func mergedLog(member string) reach {
	return func(x *crossing) error {
		if x.relayed {
			return x.serve()
		}
		cursors, err := cursorOf[map[string]string](Page{Cursor: x.request.URL.Query().Get("cursor")})
		if err != nil {
			return err
		}
		return x.mergeLists(x.Cluster.All(), func(node string) string { return cursors[node] }, func(pages []*nodePage, limit int) (items []json.RawMessage, next string) {
			places := map[string]string{}
			maps.Copy(places, cursors)
			for page := range interleave(pages, member, func(a, b gjson.Result) int { return b.Time().Compare(a.Time()) }) {
				if len(items) == limit {
					break
				}
				items, places[page.node] = append(items, page.Items[0]), page.Places[0]
			}
			return items, cursorTo(places)
		})
	}
}

// interleave yields the page whose first item is next, and then takes that item off. It ends where a node's page does
// that has a next, since the order is not known beyond that.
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
			switch p.Items, p.Places = p.Items[1:], p.Places[1:]; {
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

type merger func(pages []*nodePage, limit int) (items []json.RawMessage, next string)

func (x *crossing) mergeLists(nodes []string, cursorFor func(node string) string, merge merger) error {
	ctx, cancel := context.WithCancel(x)
	defer cancel()
	var pages []*nodePage
	merged := list[json.RawMessage]{Items: []json.RawMessage{}}
	for p := range x.askAll(ctx, nodes, func(node string) relay.Request { return x.pageRequest(cursorFor(node)) }) {
		if !p.failed() && p.Status != http.StatusOK { // the query is at fault
			x.pass(p.Reply, cancel)
			return nil
		}
		page := &nodePage{node: p.node}
		read := !p.failed() && json.NewDecoder(p).Decode(&page.list) == nil
		if read {
			pages = append(pages, page)
		}
		if !read || p.partial() {
			merged.Missing = append(merged.Missing, p.node)
		}
	}
	if len(pages) == 0 {
		return cmp.Or[error](x.Err(), refuse(http.StatusServiceUnavailable, "no node can give its part; their logs say why"))
	}
	limit, _ := strconv.Atoi(x.request.URL.Query().Get("limit")) // the nodes have checked it
	items, next := merge(pages, cmp.Or(limit, defaultLimit))
	if slices.ContainsFunc(pages, func(p *nodePage) bool { return len(p.Items) > 0 || p.Next != nil }) {
		merged.Next = &next
	}
	merged.Items = append(merged.Items, items...)
	slices.Sort(merged.Missing)
	noteMissing(x.w, merged.Missing)
	x.w.Header().Set("Content-Type", "application/json")
	out := json.NewEncoder(x.w)
	out.SetEscapeHTML(false)
	_ = out.Encode(merged) // nobody is left to tell
	return nil
}

func (x *crossing) pageRequest(cursor string) relay.Request {
	query := x.request.URL.Query()
	query.Set("cursor", cursor)
	request := x.onward(http.MethodGet, x.request.URL.Path+"?"+query.Encode())
	request.Header.Set("Pollux-Places", "true")
	return request
}

// mergedValues is for the elements' values, for Prometheus.
func mergedValues(x *crossing) error {
	if x.relayed {
		return x.serveRunning()
	}
	if err := x.Cluster.Permit(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(x)
	defer cancel()
	var bodies []*bufio.Reader
	var missing []string
	for p := range x.askAll(ctx, x.Cluster.Live(), same(x.onward(http.MethodGet, x.request.URL.Path))) {
		if p.partial() {
			missing = append(missing, p.node)
		}
		if !p.failed() {
			bodies = append(bodies, bufio.NewReader(p))
		}
	}
	noteMissing(x.w, missing)
	x.w.Header().Set("Content-Type", metrics.MediaType)
	_, err := io.WriteString(x.w, metrics.Header)
	for _, body := range bodies {
		_, skipErr := body.Discard(len(metrics.Header))
		if _, copyErr := body.WriteTo(x.w); cmp.Or(err, skipErr, copyErr) != nil {
			panic(http.ErrAbortHandler)
		}
	}
	return nil
}
