package stream

import (
	"strings"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// view turns records into the events that may be shown. It needs no lock.
type view struct {
	journal *Journal
	catalog *catalog
	masker  *mask.Masker
}

func (v view) events(records []record) []Event {
	events := make([]Event, len(records))
	for i, r := range records {
		d := r.decode(v.catalog)
		events[i] = v.event(&d)
	}
	return events
}

func (v view) event(d *decoded) Event {
	e := Event{
		Seq: d.seq, Time: d.Time.UTC(), Type: d.Type, Parent: d.Parent,
		ID: d.ID, Name: v.catalog.name(&d.Entry), Key: v.key(nil, d.Key), Cause: d.Cause,
		Attempt: d.Attempt, Status: d.Status,
		WaitedMS: milliseconds(d.Waited), TookMS: milliseconds(d.Took), Running: d.Open, Changed: d.Changed,
	}
	switch d.Type {
	case Set:
		p := v.catalog.param(d.ID)
		e.Key, e.Value, e.User = v.key(p, d.Key), new(v.value(p, d.Value)), v.text(d.Text)
	case State:
		e.Name = v.text(d.Text)
	case Request, Response:
		v.traffic(d, &e)
	default:
		e.Message = v.text(d.Text)
	}
	for _, c := range d.Changes {
		e.Changes = append(e.Changes, EventChange{c.Param.ID, c.Param.Name, v.key(c.Param, c.Key), v.value(c.Param, c.Value), c.Removed})
	}
	return e
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (v view) text(text string) string { return v.textWith(text, v.catalog.secretNames()) }

func (v view) textWith(text string, names mask.Names) string {
	return strings.ReplaceAll(v.masker.ExceptMeasures(text, names), mask.Cut, "…")
}

func (v view) key(p *protocols.Param, key string) string {
	if strings.HasSuffix(key, mask.Cut) || strings.Contains(key, mask.Hidden) { // cut or erased, it has no fingerprint
		return v.text(key)
	}
	return v.journal.key(p, key, v.text(key))
}

func (v view) value(p *protocols.Param, held value.Value) value.Value {
	if held.IsEmpty() {
		return held
	}
	if p.Secret {
		return value.Text(mask.Hidden)
	}
	text := held.String()
	if shown := v.text(text); shown != text {
		return value.Text(shown)
	}
	return held
}

// traffic fills in what a request or a response sent over the wire.
func (v view) traffic(d *decoded, e *Event) {
	facts := v.catalog.session(d.ID)
	first, rest, _ := strings.Cut(d.Head, "\n")
	first = strings.TrimSuffix(first, "\r")
	secretBody := facts.secretReply
	if d.Type == Request {
		method, target, _ := strings.Cut(first, " ")
		if target, _, _ = strings.Cut(target, " HTTP/"); strings.HasPrefix(target, "/") || target == "" {
			target = d.Text + target
		}
		e.Method, e.URL, secretBody = method, v.textWith(facts.maskPath(target), facts.names), facts.secretRequest
	} else {
		e.StatusLine, e.Message = v.text(first), v.text(d.Text)
	}
	e.Headers = v.headers(rest, facts.names)
	e.BodySize, e.BodyCut = d.bodySize, strings.HasSuffix(d.Body, mask.Cut) && d.bodySize != len(d.Body)
	// An event does not tell which of a session's exchanges it is. Their longer secrets are known ones.
	if secretBody && d.Body != "" && (facts.exchanges == 1 || d.bodySize < mask.MinLength || strings.TrimSpace(v.masker.Copies(d.Body)) == mask.Hidden) {
		e.Body = v.masker.Copies(mask.Outline(d.Body))
	} else if e.Body = v.masker.ExceptMeasures(d.Body, facts.names); e.BodyCut {
		e.Body = strings.TrimSuffix(e.Body, mask.Cut)
	}
}

func (v view) headers(lines string, names mask.Names) (headers Headers) {
	for line := range strings.Lines(lines) {
		text := strings.TrimSpace(line)
		switch folded := line[0] == ' ' || line[0] == '\t'; {
		case text == "":
		case folded && len(headers) > 0:
			headers[len(headers)-1].Value += " " + text
		default:
			name, content, _ := strings.Cut(text, ":")
			headers = append(headers, Header{strings.TrimSpace(name), strings.TrimSpace(content)})
		}
	}
	for i, h := range headers {
		if h.Value != "" && names.Secret(h.Name) {
			h.Value = mask.Hidden
		}
		headers[i] = Header{v.text(h.Name), v.textWith(h.Value, names)}
	}
	return headers
}
