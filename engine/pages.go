package engine

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// maxPages is the most pages that one session follows.
const maxPages = 10_000

// paging is the state of one walk through a session's pages.
type paging struct {
	count   int                        // of pages, the current one included
	visited map[[sha256.Size]byte]bool // by hash, since a device can make a link as long as a reply
	tables  map[*protocols.Param]*pagedTable
	cursor  value.Value // for the current page, if the session has one

	complete    bool // the last page has come
	logicFailed bool // on the current page
}

// runPages sends an exchange, and again for each next page.
func (t *turn) runPages(s *protocols.Operation, x *protocols.Exchange) outcome {
	pages := &paging{visited: map[[sha256.Size]byte]bool{}, tables: map[*protocols.Param]*pagedTable{}}
	if t.walk.pages = pages; httpSession(s).ByCursor {
		pages.cursor = s.NextPage.Default
		pages.visit(pages.cursor.String())
	}
	result := t.followPages(s, x, pages)
	t.walk.pages, t.exchange.nextURL = nil, ""

	outer := t.frame
	if result.seq != 0 {
		t.seq = result.seq
	}
	t.replying = true
	t.endPages(pages)
	t.frame, t.replying = outer, false
	return result
}

func (t *turn) followPages(s *protocols.Operation, x *protocols.Exchange, pages *paging) outcome {
	for logicFailures := t.failures; ; {
		pages.count++
		t.blank(s.NextPage, cleared)
		result := t.runExchange(s, x)
		if result.failure != nil || t.halted {
			return result
		}
		next := t.Value(s.NextPage)
		isLast := strings.TrimSpace(next.String()) == "" || next.String() == "false"
		pages.logicFailed = t.failures != logicFailures
		// Logic that has failed may not have come as far as the link.
		if pages.complete = isLast && (!pages.logicFailed || t.isWritten(s.NextPage)); pages.complete || pages.logicFailed {
			return result
		}
		if result.failure = t.turnPage(s, pages, next); result.failure != nil {
			return result
		}
	}
}

// turnPage aims the exchange at the page that a link or a cursor names, unless the walk would never end.
func (t *turn) turnPage(s *protocols.Operation, pages *paging, next value.Value) *Failure {
	page, kind := next.String(), "cursor"
	if httpSession(s).ByCursor {
		pages.cursor = next
	} else {
		page, kind = resolve(t.response.URL(), strings.TrimSpace(page)), "link"
		t.exchange.nextURL = page
	}
	var problem string
	switch {
	case !pages.visit(page):
		problem = fmt.Sprintf("page %d repeats the %s %s, so the pages would never end", pages.count, kind, t.quote(s.NextPage, next))
	case pages.count == maxPages:
		problem = fmt.Sprintf("the device has more pages than the limit of %d", maxPages)
	default:
		return nil
	}
	return t.failOperation(s, CauseLoop, describe("session", &s.Item)+": "+problem)
}

// isWritten reports whether a value has been written since it was cleared.
func (t *turn) isWritten(p *protocols.Param) bool {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	at, found := t.locate(p)
	return found && !at.slot().has(cleared)
}

// visit reports whether a page is new to the walk.
func (p *paging) visit(page string) bool {
	hash := sha256.Sum256([]byte(page))
	known := p.visited[hash]
	p.visited[hash] = true
	return !known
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

// endPages gives each table the rows of a complete walk, and then runs their logic. Any other table keeps its own.
func (t *turn) endPages(pages *paging) {
	var written []extracted
	var seqs []stream.Seq
	for _, table := range t.e.program.tables {
		if paged := pages.tables[table]; paged != nil {
			change, seq := t.endTable(table, paged, pages)
			written, seqs = append(written, extracted{origin: paged.origin, table: change}), append(seqs, seq)
		}
	}
	for i := range written {
		t.seq, t.origin = seqs[i], written[i].origin
		t.raiseTable(&written[i].table)
	}
}

// endTable returns what has changed, and the event that did it.
func (t *turn) endTable(table *protocols.Param, paged *pagedTable, pages *paging) (change tableChange, seq stream.Seq) {
	t.origin = paged.origin
	if !pages.complete || pages.logicFailed && paged.lastPage != pages.count {
		t.e.locked(func() {
			t.e.unstage(&paged.staged)
			if change = t.trimTable(table, paged, pages.logicFailed); pages.logicFailed {
				t.conclude(false) // the session has succeeded, so nothing else makes the old rows stale
			}
		})
		return change, t.seq
	}
	if paged.staged.places != nil {
		start, s := t.now, t.open(&stream.Entry{Type: stream.Extract, ID: table.Extract.From.ID})
		defer func() { t.close(&s, 0, t.since(start)) }()
	}
	var err error
	if t.e.locked(func() { change, err = t.completeTable(table, paged) }); err != nil {
		t.failExtract(table.Extract.From, err)
	}
	return change, t.seq
}
