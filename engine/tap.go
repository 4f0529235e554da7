package engine

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/port"
)

// tap records a turn's traffic. It is called while the turn has no entry point.
type tap turn

func (t *tap) Sent(origin, head, body string, attempt int, waited time.Duration) {
	t.e.engine.requests.Add(1)
	t.now = time.Now()
	t.exchange.last = (*turn)(t).record(&stream.Entry{
		Type: stream.Request, Operation: t.exchange.session, ID: t.exchange.session.ID, Text: origin, Head: head, Body: body, Attempt: attempt, Waited: waited,
	})
}

func (t *tap) Received(r *port.Response) {
	t.learnSecrets(r)
	came := t.now.Add(r.Took)
	t.exchange.repliedAt = came.UnixNano()
	if r.Status >= http.StatusMovedPermanently && r.Status <= http.StatusSeeOther {
		t.exchange.sentOn = true
	}
	t.exchange.last = t.e.journal.Add(&stream.Entry{
		Type: stream.Response, Parent: t.exchange.last, Time: came, Key: t.row.key, Operation: t.exchange.session, ID: t.exchange.session.ID,
		Status: r.Status, Head: r.Head, Body: r.Body, Took: r.Took,
	})
}

// learnSecrets keeps the parts of a good reply that will be stored in secrets from ever showing in the stream.
func (t *tap) learnSecrets(r *port.Response) {
	spec := t.exchange.reply
	if spec.Content != nil && spec.Content.Secret && r.Status < http.StatusBadRequest {
		t.e.journal.Learn(r.Body)
	}
	for _, header := range spec.Headers {
		if header.Param.Secret {
			text, _ := r.HeaderLines(header.Key)
			for line := range strings.SplitSeq(text, "\r\n") {
				t.e.journal.Learn(line)
			}
		}
	}
}

func (t *tap) Retrying(err *port.Error) {
	t.e.journal.Add(&stream.Entry{
		Type: stream.Log, Parent: t.exchange.last, Time: time.Now(), Key: t.row.key,
		Text: fmt.Sprintf("%s: %s; trying again", err.Cause, err.Message),
	})
}
