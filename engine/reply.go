package engine

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// replyPart is a parameter that takes the status line, a header or the content.
type replyPart struct {
	param  *protocols.Param
	value  value.Value
	raises bool
	cell   tableChange // if param is a column
}

// storeReply stores the whole reply, and then runs its parts' linked logic in order. With an error, it does neither.
func (t *turn) storeReply(s *protocols.Operation, x *protocols.Exchange, good bool) error {
	var room [4]replyPart
	outer := t.origin
	parts, err := t.storeParts(room[:0], s, x, good)
	t.replying = true
	for i := range parts {
		t.raisePart(&parts[i], parts[i].param == x.Content, good)
	}
	t.origin, t.replying = outer, false
	return err
}

// storeParts appends the reply's parts once they are stored, and makes the reply the turn's origin.
func (t *turn) storeParts(parts []replyPart, s *protocols.Operation, x *protocols.Exchange, good bool) (_ []replyPart, err error) {
	e, spec := t.e, &httpExchange(x).Response
	add := func(p *protocols.Param, v value.Value) {
		if p != nil {
			parts = append(parts, replyPart{param: p, value: t.interpret(p, v, t)})
		}
	}
	add(spec.Status, value.Text(t.response.StatusLine))
	for i, header := range spec.Headers {
		add(header.Param, t.replyHeader(x, i))
	}
	empty := good && t.response.Status == http.StatusNoContent
	t.exchange.noContent = empty && t.isRead(s, x)
	if !empty || t.exchange.noContent || spec.Content == nil || !e.program.holdsReadings(spec.Content) {
		add(spec.Content, value.Text(t.response.Body))
	}

	e.locked(func() {
		if err = t.admitReply(parts); err != nil {
			parts = nil
			return
		}
		t.origin = e.root(s, x)
		times := e.origins.timesOf(t.origin)
		times.note(t.exchange.repliedAt, good, httpExchange(x).Expected.Has(t.response.Status))
		emptied := t.exchange.noContent && !times.noContent // another session may have left the content empty
		times.noContent = t.exchange.noContent
		if root := e.origins.at(t.origin); root.silent {
			root.silent, e.origins.flipped = false, true
		}
		for i := range parts {
			t.storePart(&parts[i], parts[i].param == spec.Content, emptied)
		}
	})
	return parts, err
}

// raisePart runs the linked logic of a stored part.
func (t *turn) raisePart(part *replyPart, isContent, good bool) {
	switch {
	case part.cell.table != nil:
		part.cell.rejected = !good
		t.raiseTable(&part.cell)
	case part.raises:
		t.raiseReply(event{param: part.param, given: part.value, rejected: !good})
	case good:
		t.extract(part.param)
		if isContent {
			t.rereadCounters(part.param)
		}
	}
	if t.exchange.noContent && isContent && (part.raises || part.cell.table != nil) {
		t.emptyUnwritten(part.param)
	}
}

// storePart is called with the mutex held.
func (t *turn) storePart(part *replyPart, isContent, emptied bool) {
	// For each row or page the logic has other work to do, even if the text is the same.
	always := isContent && (emptied || t.row.table != nil || t.walk.pages != nil)
	at, found := t.locate(part.param)
	switch {
	case !found:
	case part.param.IsColumn():
		part.cell, _ = t.writeCell(at, part.value, always) // only the key column can refuse
	default:
		s := at.slot()
		differs := t.write(at, s, part.value, isContent)
		part.raises = s.takeRerun() || differs || always
	}
}

// raiseReply raises an event of a reply. If its logic fails, an identical reply raises it again.
func (t *turn) raiseReply(ev event) {
	before := t.failures
	t.raise(ev)
	if t.failures != before {
		t.e.locked(func() { t.e.scalars.cells[ev.param.Index].flags |= rerun })
	}
}

// describeRefusal says which status came, with the start of the device's own reason.
func (t *turn) describeRefusal(s *protocols.Operation, x *protocols.Exchange, cause Cause) string {
	const longest = 200
	message := describe("session", &s.Item) + ": the device answered " + t.response.StatusLine
	if !hasSecretPath(&httpExchange(x).Request) {
		message += " for " + value.Shorten(t.e.journal.Mask(pathOf(t.response.URL())), longest)
	}
	if cause == CauseAuth {
		message += ", refusing " + t.whatWasRefused()
	}
	if advice := t.response.UnsupportedAuth(); advice != "" {
		return message + "; " + advice
	}
	body := t.response.Body
	if expect := httpExchange(x).Response.Expect; t.hasGoodStatus() {
		message += fmt.Sprintf(", but %s has no match for `%s`", cmp.Or(expect.Header, "the body"), expect.Pattern)
		if expect.Header != "" && !protocols.SecretName(expect.Header) {
			body, _ = t.response.Header(expect.Header)
		}
	}
	if strings.HasPrefix(strings.TrimSpace(body), "<") || len(body) > 64*longest || hasSecretContent(s) {
		return message // markup is for the response event
	}
	if reason := strings.Join(strings.Fields(t.e.journal.Mask(body)), " "); reason != "" {
		message += ": " + value.Shorten(reason, longest)
	}
	return message
}

// pathOf returns a URL's path, without the query and the ;parameters, where a token may stand.
func pathOf(url string) string {
	_, path, _ := strings.Cut(url, "://")
	_, path, _ = strings.Cut(path, "/")
	if end := strings.IndexAny(path, "?;"); end >= 0 {
		path = path[:end]
	}
	return "/" + path
}

// hasSecretPath reports whether a secret parameter, which may be too short to be masked, can be in a request's path.
func hasSecretPath(r *httpdriver.Request) bool {
	if r.URLParam != nil && r.URLParam.Secret {
		return true
	}
	parts := r.URL
	if !hasBody(r) {
		parts = slices.Concat(parts, r.Data)
	}
	for _, part := range parts {
		if strings.Contains(part.Text, "?") {
			break
		}
		if part.Param != nil && part.Param.Secret {
			return true
		}
	}
	return false
}

func hasSecretContent(s *protocols.Operation) bool {
	for _, x := range s.Exchanges {
		if x.Content != nil && x.Content.Secret {
			return true
		}
	}
	return false
}
