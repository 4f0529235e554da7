package engine

import (
	"net/http"
	"slices"

	"github.com/pollux-engine/pollux/engine/internal/extract"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// isRead reports whether the request that has been sent asks for values, as opposed to changing the device.
// Verbs alone do not tell: devices take commands by GET, and give readings for a POST.
func (t *turn) isRead(s *protocols.Operation, x *protocols.Exchange) bool {
	switch polled := t.e.program.sessions[s.Index].isPolled; {
	case t.loggingIn || t.loggingOut:
		return false
	case httpExchange(x).Request.Verb == http.MethodPost:
		return polled || t.cause == nil && t.request.Resend
	case hasBody(&httpExchange(x).Request):
		return false
	default:
		return polled || !t.cause.isSet()
	}
}

// holdsReadings reports whether values are read from a parameter that takes a body. A write's 204 leaves it alone.
func (p *program) holdsReadings(content *protocols.Param) bool {
	return len(content.Extracts) > 0 || slices.ContainsFunc(p.polling.exchanges, func(x polledExchange) bool {
		return x.Content == content && len(x.pollers) > 0
	})
}

// readNoContent is the result of a read's 204: no values, and no rows.
func readNoContent(from *protocols.Param, plan *extract.Plan) *extract.Result {
	result := plan.Missing()
	for _, p := range from.Extracts {
		if p.Array != nil {
			result.Tables = append(result.Tables, extract.Table{Param: p})
		}
	}
	return result
}

// hasNothingToRead reports whether the script that runs was set off by what a read's 204 has left empty.
func (t *turn) hasNothingToRead() bool {
	return t.replying && t.exchange.noContent && t.trigger != nil && t.trigger.Array == nil && t.Value(t.trigger).String() == ""
}

// emptyUnwritten follows the logic on a read's 204. It empties what scripts have filled from earlier replies and have
// not written now: scalars and whole tables or, after a request for one row, that row's cells. It spares what a script
// keeps from reply to reply: values that are saved or that requests use, and tables to which it only adds rows.
func (t *turn) emptyUnwritten(content *protocols.Param) {
	if t.walk.pages != nil && t.walk.pages.count > 1 {
		return
	}
	root := t.origin
	for _, p := range t.e.protocol.Params {
		var from originID
		t.e.locked(func() { from = t.unwrittenOrigin(p, root, content) })
		if from == 0 || t.unwinding() {
			continue
		}
		if t.origin = from; p.Array != nil {
			t.emptyTable(p)
		} else {
			t.check(t.assign(p, value.Value{}, false))
		}
	}
	t.origin = root
}

// unwrittenOrigin returns p's origin if emptyUnwritten is to empty it, and else 0. The mutex is held.
func (t *turn) unwrittenOrigin(p *protocols.Param, root originID, content *protocols.Param) (from originID) {
	e, plan := t.e, t.e.program.param(p)
	switch at, found := t.locate(p); {
	case !found || t.walk.perRow() != p.IsColumn() || p.IsKey() || p.Computed != nil:
	case p.Array != nil:
		isWritten := func(r *row) bool { return r.cells[p.Array.Key].seq >= t.seq }
		if rows := e.table(p).ordered(); len(rows) > 0 && !slices.ContainsFunc(rows, isWritten) {
			from = e.table(p).origin
		}
	case !plan.saved && !plan.saveAction && !plan.requested && at.slot().seq < t.seq && !at.slot().value.IsEmpty():
		from = at.slot().origin
	}
	if p.Extract != nil && p.Extract.From == content || !e.origins.isBelow(from, root, content) {
		return 0
	}
	return from
}

func (t *turn) emptyTable(p *protocols.Param) {
	var change tableChange
	var err error
	t.e.locked(func() { change, err = t.writeRows(fill{table: p, replace: true}) })
	t.check(err)
	t.raiseTable(&change)
}
