package agent

import (
	"slices"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// View is the values of a device, in OID order. It never changes, so any number of agents may share one.
type View struct{ bindings []pdu.Binding }

// NewView returns a view of bindings in any order. Of two with one name, the later counts. A value that is Absent
// removes its name.
func NewView(bindings ...pdu.Binding) View { return View{}.With(bindings...) }

// With returns a view in which some values are changed, added or removed, as in NewView.
func (v View) With(changes ...pdu.Binding) View {
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, pdu.Binding.Compare)
	merged := make([]pdu.Binding, 0, len(v.bindings)+len(changes))
	for i, change := range changes {
		at, found := v.search(change.Name)
		merged = append(merged, v.bindings[:at]...)
		if found {
			at++
		}
		v.bindings = v.bindings[at:]
		replaced := i+1 < len(changes) && changes[i+1].Name == change.Name
		if !replaced && !change.Type.Absent() {
			merged = append(merged, change)
		}
	}
	return View{append(merged, v.bindings...)}
}

// Without returns a view that has neither a name nor anything under it.
func (v View) Without(root pdu.OID) View {
	return View{slices.DeleteFunc(slices.Clone(v.bindings), func(b pdu.Binding) bool {
		_, isUnder := b.Name.Under(root)
		return isUnder || b.Name == root
	})}
}

// Bindings returns the values in OID order. The caller must not change them.
func (v View) Bindings() []pdu.Binding { return v.bindings }

// Value returns the value with a name. If there is none, its type is Absent.
func (v View) Value(name pdu.OID) pdu.Value {
	at, found := v.search(name)
	if found {
		return v.bindings[at].Value
	}
	for _, neighbour := range v.bindings[max(at-1, 0):min(at+1, len(v.bindings))] {
		if neighbour.Name.Parent() == name.Parent() {
			return pdu.Value{Type: pdu.NoSuchInstance}
		}
	}
	return pdu.Value{Type: pdu.NoSuchObject}
}

func (v View) search(name pdu.OID) (at int, found bool) {
	return slices.BinarySearchFunc(v.bindings, pdu.Binding{Name: name}, pdu.Binding.Compare)
}

// after returns the bindings that follow a name.
func (v View) after(name pdu.OID) []pdu.Binding {
	at, found := v.search(name)
	if found {
		at++
	}
	return v.bindings[at:]
}

// next returns the binding that follows a name. v1 has no Counter64, so it skips those.
func (v View) next(version pdu.Version, name pdu.OID) pdu.Binding {
	for _, b := range v.after(name) {
		if version != pdu.V1 || b.Type != pdu.Counter64 {
			return b
		}
	}
	return endOfView(name)
}

func endOfView(name pdu.OID) pdu.Binding {
	return pdu.Binding{Name: name, Value: pdu.Value{Type: pdu.EndOfMibView}}
}

// get answers a Get or a GetNext.
func (v View) get(version pdu.Version, request pdu.PDU, maxReply int) pdu.PDU {
	out, index := make([]byte, 0, 1024), 0
	for b := range request.Bindings.All() {
		index++
		if request.Kind == pdu.Get {
			b.Value = v.Value(b.Name)
		} else {
			b = v.next(version, b.Name)
		}
		if version == pdu.V1 && (b.Type.Absent() || b.Type == pdu.Counter64) {
			return request.Reply(pdu.NoSuchName, index, request.Bindings)
		}
		out = b.Append(out)
		if len(out) > maxReply {
			return request.Reply(pdu.TooBig, 0, "")
		}
	}
	return request.Reply(pdu.NoError, 0, pdu.List(out))
}

// getBulk answers with as many bindings as fit, so its reply may end in the middle of a row.
func (v View) getBulk(request pdu.PDU, maxReply int) pdu.PDU {
	asked := request.Bindings.Slice()
	following := make([][]pdu.Binding, len(asked))
	for i, b := range asked {
		following[i] = v.after(b.Name)
	}
	single := min(max(int(request.Status), 0), len(asked))
	out := make([]byte, 0, 2048)
	for round, more := int32(0), true; more && (round == 0 || round < request.Index); round++ {
		more = false
		for i := range asked {
			if i < single && round > 0 || i >= single && request.Index <= 0 {
				continue
			}
			asked[i] = endOfView(asked[i].Name)
			if len(following[i]) > 0 {
				asked[i], following[i], more = following[i][0], following[i][1:], true
			}
			longer := asked[i].Append(out)
			if len(longer) > maxReply && len(out) == 0 {
				return request.Reply(pdu.TooBig, 0, "")
			}
			if len(longer) > maxReply {
				return request.Reply(pdu.NoError, 0, pdu.List(out))
			}
			out = longer
		}
	}
	return request.Reply(pdu.NoError, 0, pdu.List(out))
}
