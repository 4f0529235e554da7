package values

import (
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// noNumber is text that has left a number of a row empty. A row keeps them in a linked list, since most rows have none.
type noNumber struct {
	param *protocols.Param
	text  string
	next  *noNumber
}

// IsNoNumber reports whether v is text that leaves the number p empty.
func IsNoNumber(p *protocols.Param, v value.Value) bool {
	return p.Numeric && v.Kind() == value.KindText && p.Type != protocols.Write && !p.IsException(v)
}

// FirstWarning reports whether this is the first time since the start that p has been given text that is no number.
func (s *Store) FirstWarning(p *protocols.Param) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.scalars.cells[p.Index]
	first := !c.has(warned)
	c.flags |= warned
	return first
}

// noteNoNumber keeps v as the reason why a value is empty, or forgets the last reason. It returns what to store.
func (s *Store) noteNoNumber(at location, v value.Value) value.Value {
	const longest = 256
	link := &at.row.noNumbers
	for *link != nil && (*link).param != at.param {
		link = &(*link).next
	}
	changed := *link != nil
	if !IsNoNumber(at.param, v) {
		if changed {
			*link = (*link).next
		}
	} else {
		text := v.String()
		if at.param.Secret {
			text = ""
		} else if len(text) > longest {
			text = s.config.Journal.MaskStart(text, longest)
		}
		if *link == nil {
			*link = &noNumber{param: at.param}
		}
		changed = !changed || (*link).text != text
		if changed {
			(*link).text = strings.Clone(text)
		}
		v = value.Value{}
	}
	if changed && at.param.IsColumn() {
		s.table(at.param.Table).version++
	}
	return v
}

// whyEmpty says which text has left a number empty, and why, or returns "".
func (s *Store) whyEmpty(at location) string {
	for n := at.row.noNumbers; n != nil; n = n.next {
		if n.param == at.param {
			return s.Quote(n.param, value.Text(n.text)) + " " + n.param.WhyNoNumber(value.Text(n.text))
		}
	}
	return ""
}
