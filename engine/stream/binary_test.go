package stream

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/protocols"
)

// binaryDriver shows a body as bytes and as one binding, in the form that the head names. It masks nothing.
type binaryDriver struct{ textDriver }

func (d binaryDriver) View(*protocols.Protocol, *protocols.Operation) driver.View { return d }

func (binaryDriver) Describe(m driver.Message, _ driver.Masker) driver.Description {
	return driver.Description{Bytes: "\x30\xff" + m.Body, Bindings: []Binding{{OID: "1.3", Value: fmt.Sprintf(m.Head, m.Body), Data: m.Body}}}
}

func TestKnownSecretsAreMaskedInBindingsAndBytes(t *testing.T) {
	j, _, op := withSecondDriver(binaryDriver{}, largeShare)
	j.Pin("leak-pinned")
	j.Add(&Entry{Type: Response, Operation: op, Head: "%s", Body: "a leak-pinned"})
	j.Add(&Entry{Type: Response, Operation: op, Head: "%X", Body: "\x00leak-pinned"})
	j.Add(&Entry{Type: Response, Operation: op, Head: "%X", Body: "\x00\xfe"})
	events := j.Events(0, 0)
	assert.Equal(t, []Binding{{OID: "1.3", Value: "a ***", Data: "a ***"}}, events[0].Bindings)
	assert.Equal(t, "30ff61202a2a2a", events[0].Hex)
	assert.Equal(t, []Binding{{OID: "1.3", Value: "***", Data: "\x00***"}}, events[1].Bindings)
	assert.Equal(t, []Binding{{OID: "1.3", Value: "00FE", Data: "\x00\xfe"}}, events[2].Bindings)
	assert.Contains(t, asJSON(t, events[2:]), `"bindings":[{"oid":"1.3","type":"","value":"00FE"}],"hex":"30ff00fe"`)
}

func TestAKeptMessageIsMaskedWithLaterSecrets(t *testing.T) {
	j, _, op := withSecondDriver(binaryDriver{}, largeShare)
	j.Add(&Entry{Type: Response, Operation: op, Head: "%s", Body: "leak-later"})
	kept := j.Events(0, 0)[0]
	j.Pin("leak-later")
	j.MaskEventAgain(&kept)
	assert.Equal(t, "***", kept.Bindings[0].Value)
	assert.Equal(t, "\x30\xff***", string(kept.Bytes()))
}
