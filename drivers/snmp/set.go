package snmp

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// The values of a RowStatus column that create and delete a row.
const (
	createAndGo = 4
	destroy     = 6
)

// set sends the values of some parameters in one Set.
type set struct {
	objects []*object
	table   *table // whose current row some of them are set in; may be nil
}

func (s *set) run(c *call) error {
	bindings := make([]pdu.Binding, len(s.objects))
	for i, o := range s.objects {
		var instance pdu.Instance
		var err error
		if o.perRow {
			instance, err = s.table.currentInstance(c)
		}
		if err == nil {
			bindings[i], err = c.binding(o, instance, c.host.Value(o.param))
		}
		if err != nil {
			return err
		}
	}
	return c.sendSet(bindings...)
}

func (c *call) binding(o *object, instance pdu.Instance, v value.Value) (pdu.Binding, error) {
	name, err := o.resolve(c.host)
	if err != nil {
		return pdu.Binding{}, err
	}
	written, err := o.write(v, c.host)
	return pdu.Binding{Name: name.Join(instance), Value: written}, err
}

// sendSet sends one Set. It stores nothing: the Get that follows shows what the device has made of it.
func (c *call) sendSet(bindings ...pdu.Binding) error {
	request, write := pdu.PDU{Kind: pdu.Set, Bindings: pdu.ListOf(bindings...)}, c.host.Write()
	if write != nil {
		c.options.BeforeSend = write.BeforeSend
	}
	c.host.Leave()
	reply, err := c.ask(request)
	switch {
	case write == nil:
	case err == nil:
		write.Answered(reply.Status.String(), reply.Status == pdu.NoError || reply.Status == pdu.UndoFailed)
	default:
		write.Failed(err)
	}
	if err == nil {
		err = client.StatusError(request, reply)
	}
	if failed := c.enter(err, false); failed != nil {
		return failed
	}
	return c.host.Store(&c.reply)
}

// addRow creates a row through its table's RowStatus column. The parameter of status holds the row as JSON.
type addRow struct {
	table   *table
	status  *object
	writers map[*protocols.Param]*object // by column
}

func (a *addRow) run(c *call) error {
	var given map[string]value.Value
	if err := json.Unmarshal([]byte(c.host.Value(a.status.param).String()), &given); err != nil {
		return driver.Errorf(driver.BadRequest, "%s must hold the new row as a JSON object", a.status.param.Label())
	}
	row := map[*protocols.Param]value.Value{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		column := a.table.param.FindColumn(name)
		if column == nil || column != a.table.instance && a.writers[column] == nil {
			return driver.Errorf(driver.BadRequest, "%s has no column %.60q that can be set", a.table.param.Label(), name)
		}
		row[column] = given[name]
	}
	instance, err := pdu.ParseInstance(row[a.table.instance].String())
	if err != nil {
		return driver.Errorf(driver.BadRequest, "the new row needs its instance, such as 7 or 1.9, in %s", a.table.instance.Name)
	}
	bindings, err := a.bindings(c, instance, row)
	if err != nil {
		return err
	}
	return c.sendSet(bindings...)
}

// bindings returns the RowStatus, which is createAndGo unless the row gives it, and then the row's other cells.
func (a *addRow) bindings(c *call, instance pdu.Instance, row map[*protocols.Param]value.Value) ([]pdu.Binding, error) {
	status, err := c.binding(a.status, instance, value.Int(createAndGo))
	if err != nil {
		return nil, err
	}
	bindings := []pdu.Binding{status}
	for _, column := range a.table.param.Array.Columns {
		v, given := row[column]
		if !given || column == a.table.instance {
			continue
		}
		writer := a.writers[column]
		v, err = writer.param.Accept(v)
		if err != nil {
			return nil, &driver.Error{Cause: driver.BadRequest, Message: err.Error()}
		}
		if len(writer.param.Sequence) > 0 {
			v, _, _ = writer.param.Interpret(v, c.host)
		}
		b, err := c.binding(writer, instance, v)
		switch {
		case err != nil:
			return nil, err
		case b.Name == status.Name:
			bindings[0] = b
		default:
			bindings = append(bindings, b)
		}
	}
	return bindings, nil
}

// deleteRow deletes a row through its table's RowStatus column. The parameter of status holds the row's key.
type deleteRow struct {
	table  *table
	status *object
}

func (d *deleteRow) run(c *call) error {
	key := c.host.Value(d.status.param)
	if key.Kind() == value.KindFloat { // the key 1.10 has become 1.1, which is another row's
		return driver.Errorf(driver.BadRequest, "%s cannot hold a key with dots; make its Interprete/Type string", d.status.param.Label())
	}
	instance, err := d.table.instanceOf(c, key.String())
	if err != nil {
		return err
	}
	b, err := c.binding(d.status, instance, value.Int(destroy))
	if err != nil {
		return err
	}
	return c.sendSet(b)
}
