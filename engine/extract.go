package engine

import (
	"errors"
	"slices"

	"github.com/pollux-engine/pollux/engine/internal/extract"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// extracted is a parameter that an Extract has written, and whose linked logic has yet to run.
type extracted struct {
	param  *protocols.Param
	origin originID
	raises bool
	table  tableChange // if param is a table or a column
}

// extract applies the Extracts that read from. All their values are stored before any of their logic runs.
func (t *turn) extract(from *protocols.Param) {
	plan := t.e.program.param(from).extracts
	if plan == nil || t.unwinding() {
		return
	}
	text := t.Value(from)
	if text.IsEmpty() && !t.isLeftOut(from) {
		return
	}
	start, s := t.now, t.open(&stream.Entry{Type: stream.Extract, ID: from.ID})
	var result *extract.Result
	switch {
	case t.replying && t.exchange.noContent && text.String() == "":
		result = readNoContent(from, plan)
	case text.IsEmpty():
		result = t.readMissing(from, plan)
	default:
		result = plan.ReadWithin(text.String(), t.e.maxCells())
		if t.isPolledContent(from) && !result.FoundAny() && t.isReadingReply() {
			result.RequireAny(func(p *protocols.Param) bool { return p.Extract.Optional || t.e.program.param(p).nextPage })
		}
	}
	written, problems := t.storeExtracted(from, result)
	result.Release()
	for _, problem := range problems {
		t.failExtract(from, problem)
	}
	t.close(&s, 0, t.since(start))

	outer := t.frame
	for i := range written {
		w := &written[i]
		t.seq, t.origin = s.seq, w.origin
		switch {
		case w.table.table != nil:
			t.raiseTable(&w.table)
		case w.raises:
			t.raise(event{param: w.param, given: t.Value(w.param)})
		case t.deepen(): // Extracts that read an extracted value also apply to every reply
			t.extract(w.param)
			t.surface()
		}
	}
	t.frame = outer
}

// isPolledContent reports whether p takes the body of the reply that is being handled, and that is a poll's.
// The reply to a write or a login may well hold nothing, and so may one whose status ignoreTimeout lists.
func (t *turn) isPolledContent(p *protocols.Param) bool {
	if !t.replying || t.exchange.reply.Content != p || t.loggingIn || t.loggingOut || !t.hasGoodStatus() {
		return false
	}
	return t.cause == nil || t.e.program.sessions[t.exchange.session.Index].isPolled
}

// isReadingReply reports whether the reply itself has set off what runs now, and not some logic on it.
func (t *turn) isReadingReply() bool {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	return t.origin != 0 && t.e.origins.at(t.origin).parent == 0
}

// isLeftOut reports whether an empty parameter is a header or a field that the reply lacks, and not one that logic has emptied.
func (t *turn) isLeftOut(p *protocols.Param) bool {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	at, found := t.locate(p)
	if !found || t.origin == 0 || at.slot().has(cleared) {
		return false
	}
	o := t.e.origins.at(t.origin)
	return o.parent == 0 && t.replying || o.reader <= byJSON
}

var errLeftOut = errors.New("the reply has no value for it, so the tables that it fills keep their rows")

// readMissing treats what is read from a missing document as missing too: a field is empty, and rows stay, stale.
func (t *turn) readMissing(from *protocols.Param, plan *extract.Plan) *extract.Result {
	result := plan.Missing()
	for _, p := range from.Extracts {
		switch {
		case p.Array == nil, p.Extract.PerRow: // the end of the loop removes the rows that it has not seen
		case p.Extract.Optional:
			result.Tables = append(result.Tables, extract.Table{Param: p})
		case t.e.RowCount(p) > 0:
			result.Tables = append(result.Tables, extract.Table{Param: p, Err: errLeftOut})
		}
	}
	return result
}

// storeExtracted stores a result in one step. It returns what has linked logic, and what went wrong.
func (t *turn) storeExtracted(from *protocols.Param, result *extract.Result) (written []extracted, problems []error) {
	t.interpretResult(result)
	e, parent := t.e, t.origin
	note := func(err error) {
		if err != nil && !slices.ContainsFunc(problems, func(known error) bool { return known.Error() == err.Error() }) {
			problems = append(problems, err)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	var formats [byJSON - byTable]struct {
		origin       originID
		used, failed bool
	}
	for _, field := range result.Fields {
		by := formatReader(field.Param.Extract.Format)
		format := &formats[byJSON-by]
		if !format.used {
			format.origin, format.used = e.origins.below(parent, from, by), true
		}
		t.origin = format.origin
		if field.Err == nil {
			written, field.Err = t.storeField(written, field)
		}
		if note(field.Err); field.Err != nil {
			format.failed = true
		}
	}
	for _, format := range formats {
		if format.used {
			t.origin = format.origin
			t.conclude(!format.failed)
		}
	}
	for _, table := range result.Tables {
		t.origin = e.origins.below(parent, from, byTable-reader(table.Param.Index))
		if table.Err == nil {
			written, table.Err = t.storeTable(written, table)
		}
		if note(table.Err); table.Err != nil {
			t.conclude(false)
		}
	}
	t.origin = parent
	return written, problems
}

// storeTable is called with the mutex held. The rows of a page are only staged.
func (t *turn) storeTable(written []extracted, table extract.Table) ([]extracted, error) {
	perRow := table.Param.Extract.PerRow && t.walk.perRow()
	if perRow {
		joinKeys(table, t.row.key)
	}
	f := fill{table: table.Param, cells: table.Cells, replace: !perRow, polled: true}
	if t.walk.pages != nil {
		return written, t.stage(f)
	}
	change, err := t.writeRows(f)
	if err != nil {
		return written, err
	}
	if t.conclude(true); t.e.program.param(table.Param).linked {
		written = append(written, extracted{param: table.Param, origin: t.origin, table: change})
	}
	return written, nil
}

// joinKeys applies keyJoin, for rows whose own keys are unique only under one parent. A missing key stays missing.
func joinKeys(table extract.Table, parent string) {
	between, shape := table.Param.Extract.KeyJoin, table.Param.Array
	for i := shape.Key; between != "" && i < len(table.Cells); i += len(shape.Columns) {
		if own := table.Cells[i].String(); own != "" {
			table.Cells[i] = value.Text(parent + between + own)
		}
	}
}

func formatReader(format protocols.Format) reader {
	switch format {
	case protocols.JSON:
		return byJSON
	case protocols.XPath:
		return byXPath
	case protocols.Regex:
		return byRegex
	case protocols.HTML:
		return byHTML
	case protocols.Metric:
		return byMetric
	}
	return byCSV
}

// storeField is called with the mutex held. A column is filled only when there is a current row.
func (t *turn) storeField(written []extracted, field extract.Field) ([]extracted, error) {
	p, v := field.Param, field.Value
	at, found := t.locate(p)
	if !found {
		return written, nil
	}
	if p.Rate != nil {
		v = t.rate(at, v, t.now)
	}
	if err := t.e.admitValue(at, v); err != nil {
		return written, err
	}
	w := extracted{param: p, origin: t.origin}
	if p.IsColumn() {
		w.table, _ = t.writeCell(at, v, false) // only the key column can refuse
	} else {
		s := at.slot()
		w.raises = t.write(at, s, v, false)
		w.raises = s.takeRerun() || w.raises
	}
	if t.e.program.param(p).linked {
		written = append(written, w)
	}
	return written, nil
}

// interpretResult applies exceptions, types and Sequences in place. An operand that is in the same reply
// is taken from it, so that a reading and its scale factor belong together.
func (t *turn) interpretResult(result *extract.Result) {
	in := &t.operands
	*in = operands{turn: t, fields: result.Fields}
	for i := range result.Fields {
		if field := &result.Fields[i]; field.Err == nil {
			field.Value = t.interpret(field.Param, field.Value, in)
		}
	}
	for _, table := range result.Tables {
		columns := table.Param.Array.Columns
		in.table = table.Param
		for cells := table.Cells; len(cells) > 0 && table.Err == nil; cells = cells[len(columns):] {
			in.row = cells[:len(columns)]
			for i, column := range columns {
				if v := &cells[i]; !column.Verbatim(*v) {
					*v = t.interpret(column, *v, in)
				}
			}
		}
	}
	*in = operands{}
}

// operands gives a Sequence its operands while a result is being interpreted.
type operands struct {
	turn   *turn
	fields []extract.Field
	table  *protocols.Param
	row    []value.Value
}

func (o *operands) Value(p *protocols.Param) value.Value {
	if p.IsColumn() && p.Table == o.table {
		if v := o.row[p.Column]; v.Kind() != value.KindKeep {
			return asNumber(p, v)
		}
		key, _ := o.table.Array.Columns[o.table.Array.Key].Convert(o.row[o.table.Array.Key])
		cells, _ := (*host)(o.turn).Row(o.table, key.String())
		if cells == nil {
			return value.Value{}
		}
		return cells[p.Column]
	}
	for _, field := range o.fields {
		if field.Param == p && field.Err == nil {
			return asNumber(p, field.Value)
		}
	}
	return o.turn.Value(p)
}

// asNumber reads a device's text as p would. A number may have been through Interpret already.
func asNumber(p *protocols.Param, v value.Value) value.Value {
	if v.Kind() == value.KindText {
		v, _ = p.ReadNumber(v)
	}
	return v
}
