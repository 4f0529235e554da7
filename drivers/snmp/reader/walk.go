package reader

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/port"
)

// The limits of a Table that sets none.
const (
	DefaultMaxRows  = 1_000_000
	DefaultMaxBytes = 256 << 20
)

// cellSize is the memory that a cell takes beside its bytes in the reply.
const cellSize = 32

// Table says what to walk. Its columns may come from different SNMP tables that share an index.
type Table struct {
	Columns     []pdu.OID
	Prefix      pdu.Instance // if set, only the rows whose instances start with it, and are longer, are read
	Repetitions int          // the rows that one GetBulk asks for; with 0, as v1 needs, the walk uses GetNext

	// ExpectedRows, if set, keeps the last GetBulk from asking for much that lies beyond the table.
	ExpectedRows int

	MaxRows  int
	MaxBytes int // of memory for the replies and the rows
}

// Walk reads the columns of a table side by side, one request for each Step. It can be started again and again, and
// then reuses its memory.
type Walk struct {
	Source uint64 // identifies the latest reply; the Exchange may set it

	table   Table
	sizer   *Sizer
	columns []cursor // those that have not ended
	rows    rows
	bytes   int
	looped  bool
	request []byte

	noBulk    bool // a GetBulk has got an error status
	oneColumn bool // a noSuchName did not say which column has ended
}

// cursor is the progress of one column.
type cursor struct {
	root    pdu.OID
	last    pdu.OID // the latest name that the agent gave
	column  int
	nextRow int
	ended   bool
}

func (c cursor) hasEnded() bool { return c.ended }

// Start begins a walk. sizer is the same for each walk of that table on that agent.
func (w *Walk) Start(table Table, sizer *Sizer) {
	w.Reset()
	table.MaxRows, table.MaxBytes = cmp.Or(table.MaxRows, DefaultMaxRows), cmp.Or(table.MaxBytes, DefaultMaxBytes)
	w.table, w.sizer, w.rows.width = table, sizer, len(table.Columns)
	for i, column := range table.Columns {
		root := column.Join(table.Prefix)
		w.columns = append(w.columns, cursor{root: root, last: root, column: i})
	}
	sizer.startWalk()
}

// Reset forgets the rows, and so frees the replies.
func (w *Walk) Reset() {
	w.rows.reset(0)
	clear(w.columns)
	*w = Walk{columns: w.columns[:0], rows: w.rows, request: w.request}
}

// Done reports whether all columns have ended.
func (w *Walk) Done() bool { return len(w.columns) == 0 }

// Looped reports whether Step has failed because the agent gave an instance twice. The rows before that can be read.
func (w *Walk) Looped() bool { return w.looped }

// Len returns the number of rows so far.
func (w *Walk) Len() int { return len(w.rows.instances) }

// Rows returns the rows in OID order. Their cells are valid until the next Start or Reset.
func (w *Walk) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		w.rows.sort()
		for i := range w.Len() {
			if !yield(w.rows.at(i)) {
				return
			}
		}
	}
}

// Finish takes steps until the walk is done or has failed.
func (w *Walk) Finish(exchange Exchange) error {
	for !w.Done() {
		if err := w.Step(exchange); err != nil {
			return err
		}
	}
	return nil
}

// Step makes one request of a walk that is not done. An error ends the walk. A timeout or an error status is no error
// as long as a smaller or simpler request may still succeed.
func (w *Walk) Step(exchange Exchange) error {
	request, asked, size := w.nextRequest()
	reply, err := exchange(request)
	if err != nil {
		if client.HasCause(err, port.Timeout) && w.sizer.silent(size) {
			return nil
		}
		return err
	}
	switch {
	case reply.Status == pdu.NoError:
		first := w.Len() == 0
		err = w.store(reply.Bindings, asked, size.values)
		typical := first || !slices.ContainsFunc(asked, cursor.hasEnded) // what follows a table may be much smaller
		w.sizer.succeeded(size, len(w.table.Columns)*max(w.table.Repetitions, 1), typical)
	case reply.Status == pdu.TooBig && w.sizer.tooBig(size):
	case size.bulk: // the agent has no GetBulk, or it has failed on an object beyond the table
		w.noBulk = true
	case reply.Status == pdu.NoSuchName:
		w.endColumn(asked, int(reply.Index))
	default:
		return client.StatusError(request, reply)
	}
	w.columns = slices.DeleteFunc(w.columns, cursor.hasEnded)
	return err
}

func (w *Walk) nextRequest() (request pdu.PDU, asked []cursor, size shape) {
	allowed := w.sizer.next(len(w.columns) * max(w.table.Repetitions, 1))
	asked = w.columns[:min(len(w.columns), allowed.values)]
	if w.oneColumn {
		asked = asked[:1]
	}
	w.request = w.request[:0]
	for _, c := range asked {
		w.request = pdu.Binding{Name: c.last, Value: pdu.Value{Type: pdu.Null}}.Append(w.request)
	}
	request = pdu.PDU{Kind: pdu.GetNext, Bindings: pdu.List(w.request)}
	repetitions := min(allowed.values/len(asked), w.table.Repetitions)
	if left := w.table.ExpectedRows - asked[len(asked)-1].nextRow; w.table.ExpectedRows > 0 && left >= 0 {
		repetitions = min(repetitions, left+1) // the one after the last row shows that it is the last
	}
	if repetitions < 2 || !allowed.bulk || w.noBulk {
		return request, asked, shape{values: len(asked)}
	}
	request.Kind, request.Index = pdu.GetBulk, int32(repetitions)
	return request, asked, shape{repetitions * len(asked), true}
}

// endColumn handles noSuchName, which is how v1 says that nothing follows. index counts from 1.
func (w *Walk) endColumn(asked []cursor, index int) {
	switch {
	case len(asked) == 1:
		asked[0].ended = true
	case index >= 1 && index <= len(asked):
		asked[index-1].ended = true
	default:
		w.oneColumn = true
	}
}

// store takes the bindings of a reply. They go round the asked columns, and may stop in the middle of a row.
func (w *Walk) store(bindings pdu.List, asked []cursor, most int) error {
	if bindings == "" {
		return malformed("the agent sent an empty reply for what follows %v", asked[0].last)
	}
	w.bytes += len(bindings)
	next := 0
	for range most {
		b, rest, ok := bindings.Cut()
		if !ok {
			break
		}
		c := &asked[next]
		bindings, next = rest, next+1
		if next == len(asked) {
			next = 0
		}
		if c.ended {
			c.last = b.Name
			continue
		}
		_, inside := b.Name.Under(c.root)
		if inside && !b.Type.Absent() {
			if err := w.storeCell(c, b); err != nil {
				return err
			}
			c.last = b.Name
			continue
		}
		if inside && b.Type != pdu.EndOfMibView && b.Name.Compare(c.last) > 0 { // a hole that the agent names
			c.last = b.Name
			continue
		}
		order := b.Name.Compare(c.root)
		if order <= 0 && w.goesBack(c, b, asked) {
			w.looped = true
			return malformed("the walk goes round: after %v the agent gave %v", c.last, b.Name)
		}
		c.ended, c.last = true, b.Name
		if order < 0 { // the bindings that follow may not be in their columns' positions
			break
		}
	}
	if w.bytes > w.table.MaxBytes {
		return w.tooLarge(w.table.MaxBytes, "bytes")
	}
	return nil
}

// goesBack reports whether a binding that is not after its column's OID is a fault. To take that as the column's end
// would drop rows without a sign.
func (w *Walk) goesBack(c *cursor, b pdu.Binding, asked []cursor) bool {
	switch {
	case b.Type.Absent():
		return false
	case b.Name == c.root:
		return true
	case slices.ContainsFunc(asked, func(other cursor) bool { return other.last.Compare(b.Name) < 0 }):
		return false // the agent has left out the column, which has ended, and the binding is another column's
	}
	// Some agents start again at their first object after their last.
	return w.Len() == 0 || slices.ContainsFunc(w.table.Columns, func(column pdu.OID) bool { return column.Compare(b.Name) <= 0 })
}

func (w *Walk) storeCell(c *cursor, b pdu.Binding) error {
	instance := pdu.Instance(b.Name[len(c.root)-len(w.table.Prefix):])
	row, found := w.rows.find(instance, c.nextRow)
	if !found {
		if !instance.Valid() {
			return malformed("the agent gave the invalid instance % X for %v", string(instance), c.root)
		}
		if w.Len() == w.table.MaxRows {
			return w.tooLarge(w.table.MaxRows, "rows")
		}
		row = w.rows.add(instance)
		w.bytes += (w.rows.width + 1) * cellSize
	}
	cell := &w.rows.cells[row*w.rows.width+c.column]
	if cell.Type != 0 {
		w.looped = true
		return malformed("the walk goes round: after %v the agent gave %v again", c.last, b.Name)
	}
	*cell, c.nextRow = b.Value, row+1
	w.rows.sources[row*w.rows.width+c.column] = w.Source
	return nil
}

func (w *Walk) tooLarge(limit int, unit string) error {
	message := fmt.Sprintf("the walk of %v has passed its limit of %d %s", w.table.Columns[0], limit, unit)
	return &port.Error{Cause: port.TooLarge, Message: message, Sent: true}
}

// Subtree returns everything below an OID, in order. repetitions is as in Table. With an error it returns what it has
// read before.
func Subtree(exchange Exchange, root pdu.OID, repetitions int) ([]pdu.Binding, error) {
	var w Walk
	w.Start(Table{Columns: []pdu.OID{root}, Repetitions: repetitions}, new(Sizer))
	err := w.Finish(exchange)
	bindings := make([]pdu.Binding, 0, w.Len())
	for row := range w.Rows() {
		bindings = append(bindings, pdu.Binding{Name: root.Join(row.Instance), Value: row.Cells[0]})
	}
	return bindings, err
}
