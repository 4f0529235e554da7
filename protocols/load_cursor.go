package protocols

import (
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

// cursor reads a session's nextCursor, once its requests are known.
func (l *loader) cursor(s *Session, session *markup.Node) {
	n := session.Attr("nextCursor")
	p := l.scalarAt(n)
	switch {
	case p == nil || len(s.Exchanges) == 0:
	case s.NextPage != nil:
		l.Fail(n, codeRequest, fmt.Sprintf("session %d has both nextPage and nextCursor", s.ID),
			"keep nextPage if the device gives a URL, and nextCursor if it gives a value for the request")
	case p.Numeric:
		l.wrongParam(n, p, "which is a number, so any other cursor would end the pages early", "make its Interprete/Type string")
	case !s.Exchanges[len(s.Exchanges)-1].Request.carries(p):
		l.Fail(n, codeRequest, fmt.Sprintf("the last request of session %d does not send its cursor, %s", s.ID, p.label()),
			fmt.Sprintf(`put {id:%d} in its url or <Data>, or pid="%[1]d" on a <Parameter> or <Header>`, p.ID))
	default:
		s.NextPage, s.ByCursor = p, true
	}
}

func (r *Request) carries(p *Param) bool {
	parts := slices.Concat(r.URL, r.Data)
	for _, field := range slices.Concat(r.Headers, r.Parameters) {
		parts = append(parts, field.Value...)
	}
	return slices.Contains(parts, Part{Param: p})
}
