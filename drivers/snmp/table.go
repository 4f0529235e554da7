package snmp

import (
	"slices"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols"
)

// table is a table that is filled by a walk.
type table struct {
	param   *protocols.Param
	columns []*object // those that are read from the agent, in the table's order
	own     *object   // the table's own OID; it is used only if unnamed

	unnamed     bool             // the columns have no OIDs, and are the agent's in their order
	instance    *protocols.Param // the column that takes the instance; may be nil
	rowNumbers  []*protocols.Param
	filter      *protocols.Param // holds the instances of a subtable; may be nil
	repetitions int              // of a GetBulk; 0 for GetNext
	fitsToRows  bool             // the protocol leaves the repetitions to Pollux
	keepsLoops  bool             // a walk that goes round ends with the rows so far
	hasRates    bool
	hasRowWork  bool // single rows are set or read

	fixed *walkPlan // nil if the OIDs can change
}

// walkPlan is the columns to walk. It has each OID once.
type walkPlan struct {
	roots     []pdu.OID
	positions []int // in roots, of each of the table's columns; -1 for one that the agent lacks
}

func (t *table) key() *protocols.Param { return t.param.Array.Columns[t.param.Array.Key] }

// inputs returns the parameters that a walk's requests are made from.
func (t *table) inputs() []*protocols.Param {
	sources := inputs(append(slices.Clip(t.columns), t.own)...)
	if t.filter != nil {
		sources = append(sources, t.filter)
	}
	return sources
}

// currentInstance returns the instance of the row that a call is for.
func (t *table) currentInstance(c *call) (pdu.Instance, error) {
	current, key := c.host.Row()
	if current != t.param {
		return "", driver.Errorf(driver.BadRequest, "it needs a row of %s, and was not started for one", t.param.Label())
	}
	return t.instanceOf(c, key)
}

// instanceOf returns the instance of the row with a key.
func (t *table) instanceOf(c *call, key string) (pdu.Instance, error) {
	if t.instance == t.key() {
		instance, err := pdu.ParseInstance(key)
		if err != nil {
			return "", driver.Errorf(driver.BadRequest, "the row's key must be its instance, such as 7 or 1.9: %v", err)
		}
		return instance, nil
	}
	var instance pdu.Instance
	c.device.memory.table(t, func(m *tableMemory) { instance = m.instances[key] })
	if instance == "" {
		return "", driver.Errorf(driver.BadRequest, "the last walk of %s did not have this row, so its instance is not known", t.param.Label())
	}
	return instance, nil
}
