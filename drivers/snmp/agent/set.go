package agent

import (
	"slices"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// The values of a RowStatus column (RFC 2579).
const (
	active        = 1
	notInService  = 2
	createAndGo   = 4
	createAndWait = 5
	destroy       = 6
)

// set changes all of a request's values, or none.
func (a *Agent) set(version pdu.Version, request pdu.PDU) pdu.PDU {
	a.mu.Lock()
	defer a.mu.Unlock()
	asked := request.Bindings.Slice()
	var changes []pdu.Binding
	for i, b := range asked {
		effect, status := a.effect(b, asked)
		if status != pdu.NoError {
			return request.Reply(statusIn(version, status), i+1, request.Bindings)
		}
		changes = append(changes, effect...)
	}
	a.view = a.view.With(changes...)
	return request.Reply(pdu.NoError, 0, request.Bindings)
}

func statusIn(version pdu.Version, status pdu.Status) pdu.Status {
	switch {
	case version != pdu.V1:
		return status
	case status == pdu.NoCreation:
		return pdu.NoSuchName
	}
	return pdu.BadValue
}

// effect returns the changes that one binding of a Set makes.
func (a *Agent) effect(b pdu.Binding, asked []pdu.Binding) ([]pdu.Binding, pdu.Status) {
	old := a.view.Value(b.Name)
	if b.Type.Absent() || !old.Type.Absent() && old.Type != b.Type {
		return nil, pdu.WrongType
	}
	for _, column := range a.options.RowStatus {
		instance, inTable := instanceIn(column.Parent(), b.Name)
		if !inTable {
			continue
		}
		status := column.Join(instance)
		if b.Name == status {
			return a.setRowStatus(b, column.Parent(), instance)
		}
		if !a.view.Value(status).Type.Absent() || slices.ContainsFunc(asked, func(b pdu.Binding) bool { return b.Name == status }) {
			return []pdu.Binding{b}, pdu.NoError
		}
	}
	if old.Type.Absent() {
		return nil, pdu.NoCreation
	}
	return []pdu.Binding{b}, pdu.NoError
}

func (a *Agent) setRowStatus(b pdu.Binding, entry pdu.OID, instance pdu.Instance) ([]pdu.Binding, pdu.Status) {
	exists := !a.view.Value(b.Name).Type.Absent()
	wanted, ok := b.Int64()
	switch {
	case !ok:
		return nil, pdu.WrongType
	case wanted == destroy:
		return a.view.withoutRow(entry, instance), pdu.NoError
	case wanted == createAndGo && !exists:
		b.Value = pdu.Int(active)
	case wanted == createAndWait && !exists:
		b.Value = pdu.Int(notInService)
	case wanted != active && wanted != notInService || !exists:
		return nil, pdu.InconsistentValue
	}
	return []pdu.Binding{b}, pdu.NoError
}

// withoutRow returns the changes that remove a row.
func (v View) withoutRow(entry pdu.OID, instance pdu.Instance) (changes []pdu.Binding) {
	for _, b := range v.after(entry) {
		row, inTable := instanceIn(entry, b.Name)
		if !inTable {
			break
		}
		if row == instance {
			changes = append(changes, pdu.Binding{Name: b.Name, Value: pdu.Value{Type: pdu.NoSuchInstance}})
		}
	}
	return changes
}

// instanceIn returns what follows the entry and the column's number in the name of a cell.
func instanceIn(entry, name pdu.OID) (pdu.Instance, bool) {
	rest, inTable := name.Under(entry)
	for rest != "" && rest[0] >= 0x80 {
		rest = rest[1:]
	}
	if rest == "" {
		return "", false
	}
	return rest[1:], inTable
}
