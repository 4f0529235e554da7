package stream

import "github.com/pollux-engine/pollux/protocols/value"

// What is kept outside the journal was masked with the secrets known at the time. A device may give a copy before it
// gives the secret, so these methods mask it again when it is shown. They leave stand-ins whole.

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
	if e.Key = j.Key(nil, e.Key); e.Value != nil {
		*e.Value = j.MaskValueAgain(*e.Value)
	}
	for i := range e.Headers {
		e.Headers[i].Value = j.MaskAgain(e.Headers[i].Value)
	}
	for i := range e.Changes {
		c := &e.Changes[i]
		c.Key, c.Value = j.Key(nil, c.Key), j.MaskValueAgain(c.Value)
	}
}
