package engine

import (
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// noNumber is text that has left a number of a row empty. A row's form a list, since most rows have none.
type noNumber struct {
	param *protocols.Param
	text  string
	next  *noNumber
}

// unreadable returns what stands in for a value that p takes for no number, on its way to write: the text itself,
// so that write can keep it as the reason. Where something else would look at it first, that is the empty value.
func (t *turn) unreadable(p *protocols.Param, v value.Value) value.Value {
	t.warnNotNumber(p, v)
	if text := value.Text(v.String()); isNoNumber(p, text) && !p.IsKey() {
		return text
	}
	return value.Value{}
}

func isNoNumber(p *protocols.Param, v value.Value) bool {
	return p.Numeric && v.Kind() == value.KindText && p.Type != protocols.Write && !p.IsException(v)
}

func (t *turn) warnNotNumber(p *protocols.Param, v value.Value) {
	var first bool
	t.e.locked(func() {
		s := &t.e.scalars.cells[p.Index]
		first = !s.has(warned)
		s.flags |= warned
	})
	if first {
		t.log("warning: " + p.Name + " takes a number but was given " + t.quote(p, v) + ", so it is empty; this is logged once")
	}
}

// The methods below are called with the mutex held.

// noteNoNumber keeps v as the reason why a value is empty, or forgets the last reason. It returns what to store.
func (e *Element) noteNoNumber(at place, v value.Value) value.Value {
	const longest = 256
	link := &at.row.noNumbers
	for *link != nil && (*link).param != at.param {
		link = &(*link).next
	}
	changed := *link != nil
	if !isNoNumber(at.param, v) {
		if changed {
			*link = (*link).next
		}
	} else {
		text := v.String()
		if at.param.Secret {
			text = ""
		} else if len(text) > longest {
			text = e.journal.MaskStart(text, longest)
		}
		if *link == nil {
			*link = &noNumber{param: at.param}
		}
		if changed = !changed || (*link).text != text; changed {
			(*link).text = strings.Clone(text)
		}
		v = value.Value{}
	}
	if changed && at.param.IsColumn() {
		e.table(at.param.Table).version++
	}
	return v
}

// whyEmpty says which text has left a number empty, and why, or returns "".
func (e *Element) whyEmpty(at place) string {
	for n := at.row.noNumbers; n != nil; n = n.next {
		if n.param == at.param {
			return e.quote(n.param, value.Text(n.text)) + " " + n.param.WhyNoNumber(value.Text(n.text))
		}
	}
	return ""
}
