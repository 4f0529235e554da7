package extract

import (
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// groupedByPoint is a number whose point may as well stand between thousands.
var groupedByPoint = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}\.\d{3}$`)

// writtenNumber is a text that goes into a number parameter.
type writtenNumber struct {
	param *protocols.Param
	text  string
	err   *error // of its field or table
}

func (n writtenNumber) digits() string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(n.text), n.param.Display.Units))
}

// needs reports whether it is a number with that decimal mark, and none with the other.
func (n writtenNumber) needs(mark, other byte) bool {
	if strings.IndexByte(n.text, mark) < 0 {
		return false
	}
	if _, err := value.ParseWritten(n.digits(), mark); err != nil {
		return false
	}
	_, err := value.ParseWritten(n.digits(), other)
	return err != nil
}

// refuseAmbiguousPoints fails a field or table that reads a number like 1.200 from a document whose other numbers have
// only decimal commas. Alone that number is 1.2, but such a device most likely means 1200.
func (r *Result) refuseAmbiguousPoints() {
	var comma string
	for n := range r.writtenNumbers() {
		if n.needs(',', '.') {
			comma = n.digits()
			break
		}
	}
	if comma == "" {
		return
	}
	for n := range r.writtenNumbers() {
		if n.needs('.', ',') {
			return
		}
	}
	for n := range r.writtenNumbers() {
		if *n.err == nil && n.param.Extract.Decimal == 0 && strings.Contains(n.text, ".") && groupedByPoint.MatchString(n.digits()) {
			*n.err = fmt.Errorf(`%q for %s could have a decimal point or, beside %.40q, a point between thousands; give its Extract decimal="," or decimal="."`,
				n.digits(), n.param.Name, comma)
		}
	}
}

// writtenNumbers yields the texts that go into number parameters. It leaves out secrets, which no message may quote.
func (r *Result) writtenNumbers() iter.Seq[writtenNumber] {
	isNumber := func(p *protocols.Param) bool { return p.Numeric && !p.Secret && p.Extract.Time == "" }
	return func(yield func(writtenNumber) bool) {
		for i := range r.Fields {
			f := &r.Fields[i]
			if f.Value.Kind() == value.KindText && isNumber(f.Param) && !yield(writtenNumber{f.Param, f.Value.String(), &f.Err}) {
				return
			}
		}
		for i := range r.Tables {
			t := &r.Tables[i]
			columns := t.Param.Array.Columns
			for index, column := range columns {
				if !readsRow(column) || !isNumber(column) {
					continue
				}
				for at := index; at < len(t.Cells); at += len(columns) {
					if cell := &t.Cells[at]; cell.Kind() == value.KindText && !yield(writtenNumber{column, cell.String(), &t.Err}) {
						return
					}
				}
			}
		}
	}
}
