package mibprotocol

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/reader"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
	"github.com/pollux-engine/pollux/port"
)

// Device is what an agent has of a MIB.
type Device struct {
	exchange reader.Exchange
	version  pdu.Version

	readings []reading
	objects  map[*mib.Object]bool
	nodes    map[string]bool // the OIDs that it has an object below

	keptEmpty, leftEmpty []string // the names of tables without rows
	failures             []string
}

// reading is a value of an object.
type reading struct {
	object   *mib.Object
	table    *mib.Table // nil for a scalar
	instance pdu.Instance
	value    pdu.Value
}

// ReadDevice reads each object of a MIB as the protocol will. An object for which the agent gives an error is left out,
// since it would make every poll fail. Any other failure ends the reading.
func ReadDevice(m *mib.MIB, exchange reader.Exchange, version pdu.Version) (*Device, error) {
	d := &Device{exchange: exchange, version: version, objects: map[*mib.Object]bool{}, nodes: map[string]bool{}}
	for chunk := range slices.Chunk(readable(m.Scalars), valuesInGet) {
		if err := d.readScalars(chunk); err != nil {
			return nil, err
		}
	}
	var empty []*mib.Table
	for _, t := range m.Tables {
		columns, before := readable(t.Columns), len(d.readings)+len(d.failures)
		if err := d.readColumns(t, columns); err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		if len(columns) > 0 && len(d.readings)+len(d.failures) == before {
			empty = append(empty, t)
		}
	}
	return d, d.judgeEmptyTables(empty)
}

func readable(objects []*mib.Object) []*mib.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *mib.Object) bool { return !o.Readable })
}

func nameOf(o *mib.Object, instance pdu.Instance) pdu.OID {
	return pdu.MustParseOID(o.OID.String()).Join(instance) // mib.Load has checked it
}

func namesOf(objects []*mib.Object, instance pdu.Instance) []pdu.OID {
	names := make([]pdu.OID, len(objects))
	for i, o := range objects {
		names[i] = nameOf(o, instance)
	}
	return names
}

const (
	scalarInstance pdu.Instance = "\x00"
	firstInstance  pdu.Instance = "\x01"
)

// isAgentError reports whether the agent has answered, but not with values.
func isAgentError(err error) bool {
	return client.HasCause(err, client.Status) || client.HasCause(err, port.Malformed)
}

func (d *Device) readScalars(objects []*mib.Object) error {
	values, err := reader.NewScalars(namesOf(objects, scalarInstance)...).Get(d.exchange, nil)
	if isAgentError(err) {
		return d.isolate(objects, err, d.readScalars)
	}
	for i, v := range values {
		d.add(reading{object: objects[i], instance: scalarInstance, value: v})
	}
	return err
}

func (d *Device) readColumns(t *mib.Table, columns []*mib.Object) error {
	const rowsInBulk = 10
	table := reader.Table{Columns: namesOf(columns, "")}
	if d.version != pdu.V1 {
		table.Repetitions = rowsInBulk
	}
	var walk reader.Walk
	walk.Start(table, new(reader.Sizer))
	err := walk.Finish(d.exchange)
	if isAgentError(err) {
		return d.isolate(columns, err, func(some []*mib.Object) error { return d.readColumns(t, some) })
	}
	for row := range walk.Rows() {
		for i, v := range row.Cells {
			d.add(reading{columns[i], t, row.Instance, v})
		}
	}
	return err
}

// isolate reads the halves of a list that has failed, until it has the objects that cause the failure.
func (d *Device) isolate(objects []*mib.Object, cause error, read func([]*mib.Object) error) error {
	if len(objects) == 1 {
		d.failures = append(d.failures, fmt.Sprintf("%s is left out: %v.", objects[0].Name, cause))
		return nil
	}
	if err := read(objects[:len(objects)/2]); err != nil {
		return err
	}
	return read(objects[len(objects)/2:])
}

func (d *Device) add(r reading) {
	if r.value.Type != 0 && !r.value.Type.Absent() {
		d.readings = append(d.readings, r)
		d.keep(r.object)
	}
}

func (d *Device) keep(o *mib.Object) {
	if d.objects[o] {
		return
	}
	d.objects[o] = true
	for end := range o.OID {
		d.nodes[o.OID[:end].String()] = true
	}
}

// has reports whether the device has an object. One that is write-only cannot be asked for, so it counts if the device
// has another object below the same node.
func (d *Device) has(o *mib.Object) bool {
	return d.objects[o] || !o.Readable && d.nodes[o.OID[:len(o.OID)-1].String()]
}

// judgeEmptyTables keeps the tables without rows that the device has all the same. A walk cannot tell those from the
// tables that it lacks.
func (d *Device) judgeEmptyTables(tables []*mib.Table) error {
	var kept []*mib.Object
	for _, t := range tables {
		columns, err := d.implementedColumns(t)
		if err != nil && !isAgentError(err) {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		if len(columns) == 0 && isOftenEmpty(t) && d.nodes[t.OID[:max(len(t.OID)-2, 0)].String()] {
			columns = readable(t.Columns)
		}
		if len(columns) == 0 {
			d.leftEmpty = append(d.leftEmpty, t.Name)
		} else {
			d.keptEmpty, kept = append(d.keptEmpty, t.Name), append(kept, columns...)
		}
	}
	for _, o := range kept { // only now, so that one guess does not support another
		d.keep(o)
	}
	return nil
}

// implementedColumns returns the columns for which the agent says that only the row is missing. Some agents say so of
// any OID, so it is also asked for a column that cannot exist.
func (d *Device) implementedColumns(t *mib.Table) (implemented []*mib.Object, err error) {
	const noColumn = 65_000
	if d.version == pdu.V1 { // it has one answer for both
		return nil, nil
	}
	columns := readable(t.Columns)
	names := namesOf(columns, firstInstance)
	control := names[0].Parent().Parent().Child(noColumn).Join(firstInstance)
	var values []pdu.Value
	for chunk := range slices.Chunk(append(names, control), valuesInGet) {
		values, err = reader.NewScalars(chunk...).Get(d.exchange, values)
		if err != nil {
			return nil, err
		}
	}
	for i, o := range columns {
		if values[i].Type == pdu.NoSuchInstance && values[len(columns)].Type == pdu.NoSuchObject {
			implemented = append(implemented, o)
		}
	}
	return implemented, nil
}

// isOftenEmpty reports whether a table lists faults or events, or has rows only once users add them.
func isOftenEmpty(t *mib.Table) bool {
	return hasWord(t.Name, "alarm alarms alert alerts event events fault faults error errors log active") || rowStatusOf(t) != nil
}

func (d *Device) notes() []string {
	notes := slices.Clone(d.failures)
	if len(d.keptEmpty) > 0 {
		notes = append(notes, "Kept, although without rows now: "+someOf(d.keptEmpty)+".")
	}
	if len(d.leftEmpty) > 0 {
		notes = append(notes, "Left out, as without rows: "+someOf(d.leftEmpty)+". If the device fills one later, run init again then, or without --from.")
	}
	return notes
}

func someOf(names []string) string {
	const most = 10
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	return english.WordSeries(names, "and")
}
