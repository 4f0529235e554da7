package stream

import (
	"encoding/hex"

	"github.com/pollux-engine/pollux/protocols/value"
)

// Text that is stored outside the journal, such as an alarm's value, was masked with the secrets known at that time.
// A secret can become known later, so these methods mask the text again when it is shown. They do not change stand-ins.

// MaskAgain hides the copies of known secrets in a text that has been masked before.
func (j *Journal) MaskAgain(text string) string { return j.masker().Copies(text) }

// MaskValueAgain is MaskAgain for a value.
func (j *Journal) MaskValueAgain(v value.Value) value.Value {
	if v.Kind() != value.KindText {
		return v
	}
	return value.Text(j.MaskAgain(v.String()))
}

// MaskEventAgain is MaskAgain for an event, which it changes in place.
func (j *Journal) MaskEventAgain(e *Event) {
	for _, text := range []*string{&e.Message, &e.URL, &e.StatusLine, &e.Body} {
		*text = j.MaskAgain(*text)
	}
	e.Key = j.Key(nil, e.Key)
	if e.Value != nil {
		*e.Value = j.MaskValueAgain(*e.Value)
	}
	for i := range e.Headers {
		e.Headers[i].Value = j.MaskAgain(e.Headers[i].Value)
	}
	for i, b := range e.Bindings {
		e.Bindings[i] = maskBinding(b, j.MaskAgain)
	}
	e.Hex = hex.EncodeToString([]byte(j.MaskAgain(string(e.Bytes()))))
	for i := range e.Changes {
		c := &e.Changes[i]
		c.Key, c.Value = j.Key(nil, c.Key), j.MaskValueAgain(c.Value)
	}
}
