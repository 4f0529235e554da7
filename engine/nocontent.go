package engine

import (
	"net/http"
	"slices"

	"github.com/pollux-engine/pollux/engine/extract"
	"github.com/pollux-engine/pollux/protocols"
)

// isRead reports whether the request that has been sent asks for values, as opposed to changing the device.
// Verbs alone do not tell: devices take commands by GET, and give readings for a POST.
func (t *turn) isRead(s *protocols.Session, x *protocols.Exchange) bool {
	switch polled := t.e.program.sessions[s.Index].isPolled; {
	case t.loggingIn || t.loggingOut:
		return false
	case x.Request.Verb == http.MethodPost:
		return polled || t.cause == nil && t.request.Resend
	case hasBody(&x.Request):
		return false
	default:
		return polled || !t.cause.isSet()
	}
}

// holdsReadings reports whether values are read from a parameter that takes a body. A write's 204 leaves it alone.
func (p *program) holdsReadings(content *protocols.Param) bool {
	return len(content.Extracts) > 0 || slices.ContainsFunc(p.polling.exchanges, func(x polledExchange) bool {
		return x.Response.Content == content && len(x.pollers) > 0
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
