package snmp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
)

// Viewer presents SNMP traffic in the Stream Viewer.
type Viewer struct{}

// objectIndex finds the parameters behind an OID. It is the Spec of each get, walk and set of a protocol.
type objectIndex struct {
	byPrefix  map[pdu.OID][]*object
	unindexed map[*protocols.Operation][]*object // those whose OIDs are not known until they are sent
}

// find returns the objects with the longest OID that name starts with.
func (x *objectIndex) find(name pdu.OID) []*object {
	for ; name != ""; name = name.Parent() {
		if found := x.byPrefix[name]; found != nil {
			return found
		}
	}
	return nil
}

type view struct {
	index       *objectIndex
	hidesAll    bool // the operation has a secret that cannot be told by its OID
	hidesOthers bool // it is a walk, whose replies go on beyond the table to objects that may be secret
	secrets     bool // the protocol has secret parameters
}

// View implements [driver.Viewer].
func (Viewer) View(p *protocols.Protocol, op *protocols.Operation) driver.View {
	v := &view{index: new(objectIndex)}
	for _, other := range p.Operations { // a trap's operation has another Spec
		if index, ok := other.Spec.(*objectIndex); ok {
			v.index = index
			break
		}
	}
	v.hidesAll = anySecret(v.index.unindexed[op])
	_, isWalk := op.Exchanges[0].Spec.(*table)
	v.hidesOthers = isWalk && len(v.index.unindexed[op]) == 0
	v.secrets = slices.ContainsFunc(p.Params, func(param *protocols.Param) bool { return param.Secret })
	return v
}

func anySecret(objects []*object) bool {
	return slices.ContainsFunc(objects, func(o *object) bool { return o.param.Secret })
}

func (v *view) Secrets(m driver.Message) (secrets []string) {
	if !v.secrets {
		return nil
	}
	for b := range pdu.List(m.Body).All() {
		if b.Type == pdu.OctetString && anySecret(v.index.find(b.Name)) {
			secrets = append(secrets, b.Data)
		}
	}
	return secrets
}

func (v *view) Describe(m driver.Message, masker driver.Masker) driver.Description {
	version, p, remark := pduOf(m.Traffic)
	d := driver.Description{Headers: []driver.Header{{Name: "version", Value: version.String()}, {Name: "request id", Value: strconv.Itoa(int(p.ID))}}}
	if m.Received {
		d.StatusLine = strings.TrimSpace(statusLine(p) + " " + remark)
	} else {
		d.Method, d.URL = p.Kind.String(), m.Peer
	}
	if p.Kind == pdu.Trap || p.Kind == pdu.TrapV1 || p.Kind == pdu.Inform {
		d.Headers = append(d.Headers, driver.Header{Name: "source", Value: m.Peer})
	}
	if p.Kind == pdu.GetBulk {
		d.Headers = append(d.Headers, driver.Header{Name: "repetitions", Value: strconv.Itoa(int(p.Index))})
	}
	cut := len(m.Body) != m.BodySize
	if cut { // the stream's mark would pass for the end of a value
		p.Bindings = pdu.List(strings.TrimSuffix(m.Body, "\uFFFF"))
	}
	var shown []byte
	for b := range p.Bindings.All() {
		binding, hidden := v.describeBinding(b, masker)
		if hidden {
			b.Data = strings.Repeat("*", len(b.Data))
		}
		d.Bindings, shown = append(d.Bindings, binding), b.Append(shown)
	}
	if cut {
		d.Body = fmt.Sprintf("only the first %d bindings were kept, of %d bytes", len(d.Bindings), m.BodySize)
	}
	p.Bindings = pdu.List(shown)
	d.Bytes = string(bytesOf(version, p))
	return d
}

func statusLine(p pdu.PDU) string {
	switch {
	case p.Kind == pdu.Response && p.Status != pdu.NoError:
		return fmt.Sprintf("%v %v at %d", p.Kind, p.Status, p.Index)
	case p.Kind != pdu.Response && p.Kind != pdu.Report:
		for b := range p.Bindings.All() {
			if b.Name == pdu.SnmpTrapOID {
				return fmt.Sprint(p.Kind, " ", pdu.OID(b.Data))
			}
		}
	}
	return p.Kind.String()
}

// bytesOf encodes a PDU again for the hex view: in v3 without the encryption, and else with asterisks for the community.
func bytesOf(version pdu.Version, p pdu.PDU) []byte {
	if p.Kind == pdu.TrapV1 { // its bindings have the form of a later trap's
		p.Kind = pdu.Trap
	}
	if version == pdu.V3 {
		return p.Append(nil)
	}
	return pdu.AppendMessage(nil, version, mask.Hidden, p)
}

func (v *view) describeBinding(b pdu.Binding, masker driver.Masker) (shown driver.Binding, hidden bool) {
	shown = driver.Binding{OID: b.Name.String(), Type: b.Type.String(), Data: b.Data}
	objects, kind := v.index.find(b.Name), convert.Unspecified
	if len(objects) > 0 {
		shown.Name, kind = objects[0].param.Name, objects[0].kind
	}
	unasked := v.hidesOthers && len(objects) == 0 && b.Type == pdu.OctetString
	hidden = b.Data != "" && (v.hidesAll || unasked || anySecret(objects) || masker.MaskKnown(b.Data) != b.Data)
	if hidden {
		shown.Value, shown.Data = mask.Hidden, mask.Hidden
		return shown, true
	}
	read, err := convert.Read(b.Value, kind)
	shown.Value = read.String()
	if err != nil {
		shown.Value = convert.Hex(b.Data)
	}
	return shown, false
}
