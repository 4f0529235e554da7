package stream

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
)

// textDriver views messages whose head is a first line and then lines of "name: value". It masks only the body, and
// leaves the rest to the stream.
type textDriver struct{ protocols.Markup }

func (d textDriver) View(*protocols.Protocol, *protocols.Operation) driver.View { return d }

func (textDriver) Secrets(m driver.Message) []string {
	return append(mask.Named(m.Head, mask.Names{}), mask.Named(m.Body, mask.Names{})...)
}

func (textDriver) Describe(m driver.Message, masker driver.Masker) driver.Description {
	lines := strings.Split(m.Head, "\n")
	d := driver.Description{Body: masker.Mask(m.Body, "knock")}
	if m.Received {
		d.StatusLine = lines[0]
	} else {
		method, target, _ := strings.Cut(lines[0], " ")
		d.Method, d.URL = method, m.Peer+target
	}
	for _, line := range lines[1:] {
		name, content, _ := strings.Cut(line, ": ")
		d.Headers = append(d.Headers, Header{Name: name, Value: content})
	}
	return d
}

// rawDriver shows a body as it is.
type rawDriver struct{ textDriver }

func (d rawDriver) View(*protocols.Protocol, *protocols.Operation) driver.View { return d }

func (rawDriver) Describe(m driver.Message, _ driver.Masker) driver.Description {
	return driver.Description{Body: m.Body}
}

// withSecondDriver returns a journal whose protocol also has an operation of d, with the same ID as status.
func withSecondDriver(d protocols.Markup, budget int64) (*Journal, *poller, *protocols.Operation) {
	p := sample()
	op := &protocols.Operation{Item: protocols.Item{ID: statusID, Name: "other", Index: len(p.Operations)}, Kind: "trap", Driver: 1}
	p.Drivers, p.Operations = append(p.Drivers, d), append(p.Operations, op)
	return NewRecorder(budget).NewLog(p), newPoller(p), op
}

func TestEachOperationIsShownByItsOwnDriver(t *testing.T) {
	j, p, other := withSecondDriver(rawDriver{}, largeShare)
	for _, op := range []*protocols.Operation{p.status, other} {
		response := j.Add(&Entry{Type: Response, Operation: op, ID: op.ID, Body: "knock=12"})
		j.Add(&Entry{Type: Error, Parent: response, Operation: op, ID: op.ID})
	}
	var shown []string
	for _, e := range j.Events(0, 0) {
		shown = append(shown, e.Name+" "+e.Body)
	}
	assert.Equal(t, []string{"status knock=***", "status ", "other knock=12", "other "}, shown)
}

func TestKnownSecretsAreMaskedWhenADriverDoesNot(t *testing.T) {
	j, _, op := withSecondDriver(rawDriver{}, largeShare)
	j.Pin("leak-pinned")
	padding := strings.Repeat(" ", 64<<10-5)
	j.Add(&Entry{Type: Response, Operation: op, Body: "a leak-pinned"})
	j.Add(&Entry{Type: Response, Operation: op, Body: padding + "leak-pinned"})
	events := j.Events(0, 0)
	assert.Equal(t, "a ***", events[0].Body)
	assert.Equal(t, padding+"***", events[1].Body, "the cut splits the secret")
}

func TestTrafficIsNotShownWithoutAViewer(t *testing.T) {
	j, _, op := withSecondDriver(struct{ protocols.Markup }{}, largeShare)
	j.Add(&Entry{Type: Request, Operation: op, Head: "leak", Body: "leak"})
	events := j.Events(0, 0)
	assert.NotContains(t, asJSON(t, events), "leak")
	assert.Contains(t, events[0].Message, "the content is not shown")
	assert.Equal(t, 4, events[0].BodySize)
}

func TestAPushedMessageStartsAChain(t *testing.T) {
	j, p, op := withSecondDriver(rawDriver{}, smallShare)
	failure := j.Add(&Entry{Type: Error, Parent: j.Add(&Entry{Type: Response, Operation: op, Body: "bad"})})
	for range 100 {
		j.Add(&Entry{Type: Extract, Parent: j.Add(&Entry{Type: Response, Operation: op, Body: p.body})})
	}
	chain := j.Exchange(failure)
	require.Equal(t, []Type{Response, Error}, types(chain))
	assert.Equal(t, "bad", chain[0].Body)
	assert.Less(t, len(j.ring.buf), smallShare, "only the last two messages may make the ring exceed its limit")
}

func TestACaptureKeepsWholeBodiesAndMasksLaterSecrets(t *testing.T) {
	j, p := journal(smallShare)
	capture := j.StartCapture(1 << 20)
	j.Add(&Entry{Type: Request, Operation: p.status, Body: p.body + " abcd-1234"})
	j.Add(&Entry{Type: Response, Operation: p.status, Body: `{"token":"abcd-1234"}`})
	p.repeat(j, 100, 200)
	events := capture.Events()
	assert.Len(t, events, 202)
	assert.Equal(t, p.body+" ***", events[0].Body)
}
