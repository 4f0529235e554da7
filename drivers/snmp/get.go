package snmp

import (
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/reader"
)

// get reads some scalars, or some cells of the current row, in one Get.
type get struct {
	objects    []*object
	table      *table // of the cells; nil for scalars
	hasRates   bool
	removesRow bool     // it reads a whole row, which goes if the agent has none of its cells
	fixed      *getPlan // nil if the OIDs can change
}

// getPlan is the request for a get's objects. It has each OID once, although a total and its rate share one.
type getPlan struct {
	names     []pdu.OID
	scalars   reader.Scalars
	positions []int // in names, of each object; with rates, then that of sysUpTime
}

func newGet(t *table, objects ...*object) *get {
	g := &get{objects: objects, table: t, hasRates: slices.ContainsFunc(objects, (*object).isRate)}
	if t == nil && len(inputs(objects...)) == 0 {
		names := make([]pdu.OID, len(objects))
		for i, o := range objects {
			names[i] = o.oid
		}
		g.fixed = g.plan(names)
	}
	return g
}

func (o *object) isRate() bool { return o != nil && o.param.Rate != nil }

func (g *get) plan(names []pdu.OID) *getPlan {
	if g.hasRates {
		names = append(names, pdu.SysUpTime)
	}
	p := new(getPlan)
	p.names, p.positions = distinct(names)
	p.scalars = reader.NewScalars(p.names...)
	return p
}

// distinct returns names without repeats, and the position of each name among those.
func distinct(names []pdu.OID) (once []pdu.OID, positions []int) {
	known := make(map[pdu.OID]int, len(names))
	for _, name := range names {
		if _, repeated := known[name]; !repeated {
			known[name], once = len(once), append(once, name)
		}
		positions = append(positions, known[name])
	}
	return once, positions
}

// prepare returns the request.
func (g *get) prepare(c *call) (plan *getPlan, err error) {
	if g.fixed != nil {
		return g.fixed, nil
	}
	var instance pdu.Instance
	if g.table != nil {
		instance, err = g.table.currentInstance(c)
	}
	names := make([]pdu.OID, len(g.objects))
	for i := 0; i < len(names) && err == nil; i++ {
		names[i], err = g.objects[i].resolve(c.host)
		names[i] = names[i].Join(instance)
	}
	return g.plan(names), err
}

func (g *get) run(c *call) error {
	plan, err := g.prepare(c)
	if err != nil {
		return err
	}
	c.host.Leave()
	c.values, err = plan.scalars.Get(c.ask, c.values)
	if failed := c.enter(err, true); failed != nil {
		return failed
	}
	wraps := false
	if g.hasRates {
		wraps = c.noteUptime(c.values[plan.positions[len(g.objects)]], 0, plan.scalars.List())
	}
	for i, o := range g.objects {
		at := plan.positions[i]
		wire := c.values[at]
		v, err := o.read(wire)
		if err != nil {
			return err
		}
		c.reply.Readings = append(c.reply.Readings, driver.Reading{Param: o.param, Value: v})
		if wraps && wire.Type == pdu.Counter32 && o.isRate() {
			c.reply.Counters32 = append(c.reply.Counters32, o.param)
		}
		if g.table == nil && c.device.memory.notePresence(o.param, wire.Type.Absent()) {
			c.host.Log(fmt.Sprintf("the agent answered %v for %v, so %s is empty", wire.Type, plan.names[at], o.param.Label()))
		}
	}
	if g.removesRow && !slices.ContainsFunc(c.values, func(v pdu.Value) bool { return !v.Type.Absent() }) {
		c.reply.Readings, c.reply.RowGone = c.reply.Readings[:0], true
	}
	return c.host.Store(&c.reply)
}

// noteUptime tells the engine whether the device has restarted since the exchange's last counters. It reports whether
// that is known. If not, a counter that falls must not be taken to have wrapped.
func (c *call) noteUptime(v pdu.Value, took time.Duration, counters pdu.List) (known bool) {
	ticks, known := v.Uint64()
	c.reply.Restarted = c.device.memory.restarted(c.exchange, uptime{uint32(ticks), c.host.Now(), took, counters})
	return known
}
