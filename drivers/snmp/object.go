package snmp

import (
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/decimal"
	"github.com/pollux-engine/pollux/protocols/value"
)

// object is the SNMP object that a parameter reads or sets.
type object struct {
	param  *protocols.Param
	oid    pdu.OID // empty if it depends on source
	kind   convert.Type
	factor value.Value // multiplies what is set; empty for 1

	pattern string           // the OID as text, in which * stands for the value of source
	source  *protocols.Param // may be nil
	perRow  bool             // of a write parameter: the row's instance follows the OID
}

// resolve returns the object's OID, without an instance.
func (o *object) resolve(h driver.Host) (pdu.OID, error) {
	if o.source == nil {
		return o.oid, nil
	}
	part := h.Value(o.source)
	text := strings.Trim(part.String(), ". \t\r\n")
	oid, err := pdu.ParseOID(strings.ReplaceAll(o.pattern, "*", text))
	if err != nil {
		return "", driver.Errorf(driver.BadRequest, "the OID %s of %s cannot be made from %s, which is %s",
			o.pattern, o.param.Label(), o.source.Label(), h.Quote(o.source, part))
	}
	return oid, nil
}

// prefix returns the part of the OID that never changes. It may be empty.
func (o *object) prefix() pdu.OID {
	if o.source == nil {
		return o.oid
	}
	before, _, _ := strings.Cut(o.pattern, "*")
	oid, _ := pdu.ParseOID(before[:max(strings.LastIndex(before, "."), 0)])
	return oid
}

// read returns the parameter's value for what the agent has sent.
func (o *object) read(v pdu.Value) (value.Value, error) {
	read, err := convert.Read(v, o.kind)
	if err != nil {
		return read, driver.Errorf(driver.Cause(port.Malformed), "the value of %s cannot be read: %v", o.param.Label(), err)
	}
	return read, nil
}

// write returns what a Set sends for the parameter's value.
func (o *object) write(v value.Value, r driver.Recorder) (pdu.Value, error) {
	if number, ok := v.ToNumber(); ok && number.IsNumber() && !o.factor.IsEmpty() {
		v = decimal.Mul(number, o.factor)
	}
	written, err := convert.Write(v, o.kind)
	if err != nil {
		return written, driver.Errorf(driver.BadRequest, "%s cannot send %s: %v", o.param.Label(), r.Quote(o.param, v), err)
	}
	return written, nil
}

// inputs returns the parameters that the OIDs of some objects are made from.
func inputs(objects ...*object) (sources []*protocols.Param) {
	for _, o := range objects {
		if o != nil && o.source != nil {
			sources = append(sources, o.source)
		}
	}
	return sources
}
