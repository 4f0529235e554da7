package engine

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// maxPages is the most pages that one session follows.
const maxPages = 10_000

// walk is the state of a session that goes through rows or pages.
type walk struct {
	session *protocols.Session
	row     rowContext                  // that its requests, and so their failures, are for; none if they are for no row
	flipped bool                        // a row has failed or recovered, and with it the rows that came from it
	number  uint32                      // of a forEach loop, among the element's
	pages   map[*protocols.Param][]*row // while paging: by table, the rows seen so far
}

func (w *walk) perRow() bool { return w.row.table != nil }

// runForEach runs a session for each row. It reports whether the loop was completed.
func (t *turn) runForEach(s *protocols.Session, exchanges []*protocols.Exchange) bool {
	e, outer := t.e, t.row
	defer func() { t.row = outer }()
	var rows []*row
	e.locked(func() {
		rows = slices.Clone(e.table(s.ForEach).ordered())
		t.life.walks++
		t.walk.number = t.life.walks
	})

	for _, r := range rows {
		if !t.cause.isSet() { // a set's own loop is not overtaken by later sets
			t.yield(isFromSet)
		}
		if t.halted || t.isStopped() {
			return false
		}
		t.row = rowContext{s.ForEach, r.key}
		t.walk.row = t.row
		if !t.rowHasWork(exchanges) {
			continue
		}
		if result := t.runExchanges(s, exchanges); t.halted || result.failure != nil && !result.affectsOneRow() {
			return false
		}
	}
	t.row, t.walk.row = outer, rowContext{}
	t.completeLoop(s, exchanges)
	return true
}

// rowHasWork reports whether the current row still exists and, if its URL is in a cell, has one.
// A device links only to what it has.
func (t *turn) rowHasWork(exchanges []*protocols.Exchange) bool {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	r := t.e.table(t.row.table).byKey[t.row.key]
	if r == nil || len(exchanges) == 0 {
		return false
	}
	p := exchanges[0].Request.URLParam
	return p == nil || !p.IsColumn() || p.Table != t.row.table || r.cells[p.Column].current().String() != ""
}

// markRow notes whether the current row's request, or the logic on its reply, has failed. The mutex is held.
func (t *turn) markRow(id originID, failed bool) {
	e, root := t.e, t.e.origins.at(id)
	r := e.table(t.row.table).byKey[t.row.key]
	if failed && r != nil {
		r.counters = nil
	}
	_, was := root.failedRows[t.row.key]
	t.noteRowTimes(root, failed, was)
	if was == failed {
		return
	}
	e.table(t.row.table).version++
	t.walk.flipped = true
	if root.failedRows == nil {
		root.failedRows = map[string]struct{}{}
	}
	if delete(root.failedRows, t.row.key); failed {
		root.failedRows[t.row.key] = struct{}{}
	}
	for _, column := range t.row.table.Array.Columns {
		if r != nil && e.watches(column) {
			e.postFlipped(place{column, r}, t.now)
		}
	}
}

// completeLoop removes, from tables that are filled per row, the rows that this loop no longer found.
// Those that came from a row whose request has failed stay, stale.
func (t *turn) completeLoop(s *protocols.Session, exchanges []*protocols.Exchange) {
	e, failed := t.e, map[string]struct{}{}
	var changes []tableChange
	e.locked(func() {
		for _, x := range exchanges {
			id := e.root(s, x)
			e.origins.setFailed(id, false)
			root := e.origins.at(id)
			t.life.clock.ended(int(root.exchange), t.now)
			maps.DeleteFunc(root.failedRows, func(key string, _ struct{}) bool { return e.table(s.ForEach).byKey[key] == nil })
			maps.Copy(failed, root.failedRows)
		}
		for _, p := range e.program.tables {
			if p.Extract == nil || !p.Extract.PerRow {
				continue
			}
			change := tableChange{table: p}
			for _, r := range e.table(p).ordered() {
				if _, kept := failed[r.parent]; r.owner == s && r.walk != t.walk.number && !kept {
					t.removeRow(&change, r)
				}
			}
			if len(failed) == 0 && slices.ContainsFunc(exchanges, func(x *protocols.Exchange) bool { return x.Response.Content == p.Extract.From }) {
				t.noteFilled(p)
			}
			changes = append(changes, change)
		}
		e.origins.flipped = e.origins.flipped || t.walk.flipped
	})
	for i := range changes {
		t.raiseTable(&changes[i])
	}
}

// runPages sends an exchange, and again for each next page. Tables lose rows only after the last page.
func (t *turn) runPages(s *protocols.Session, x *protocols.Exchange) outcome {
	t.walk.pages = map[*protocols.Param][]*row{}
	defer func() { t.walk.pages, t.exchange.nextURL = nil, "" }()
	visited, logicFailures := map[string]bool{}, t.failures
	for {
		t.blank(s.NextPage, cleared)
		result := t.runExchange(s, x)
		if result.failure != nil || t.halted || t.failures != logicFailures {
			return result
		}
		link := strings.TrimSpace(t.Value(s.NextPage).String())
		if link == "" {
			t.completePages()
			return result
		}
		if t.exchange.nextURL = resolve(t.response.URL(), link); visited[t.exchange.nextURL] || len(visited) == maxPages {
			result.failure = t.failItem(s.ID, CauseLoop, fmt.Sprintf("%s: after %d pages, the next one is %s again or over the limit of %d",
				describe("session", &s.Item), len(visited)+1, t.quote(s.NextPage, value.Text(link)), maxPages))
			return result
		}
		visited[t.exchange.nextURL] = true
	}
}

// resolve returns the URL of a link on the page base. A path from the root stays relative to the element's
// address, like any other that a protocol gives.
func resolve(base, link string) string {
	from, err := url.Parse(base)
	if err != nil || strings.HasPrefix(link, "/") {
		return link
	}
	to, err := from.Parse(link)
	if err != nil || to.Host != from.Host {
		return link
	}
	return to.String()
}

func (t *turn) completePages() {
	pages := t.walk.pages
	t.walk.pages = nil
	for _, p := range t.e.program.tables {
		rows, filled := pages[p]
		if !filled {
			continue
		}
		change := tableChange{table: p}
		t.e.locked(func() {
			tb := t.e.table(p)
			tb.mark++
			// A row that moved between two requests can be on two pages.
			rows = slices.DeleteFunc(rows, func(r *row) bool {
				unwanted := r.removed || r.mark == tb.mark
				r.mark = tb.mark
				return unwanted
			})
			t.keepOnly(&change, rows)
		})
		t.raiseTable(&change)
	}
}
