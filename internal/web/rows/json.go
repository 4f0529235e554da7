package rows

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Reading is a scalar's or a cell's value with its state and times, as the API gives it.
type Reading struct {
	Value     value.Value `json:"value"`
	Display   string      `json:"display"`
	Stale     bool        `json:"stale"`
	ReadAt    *time.Time  `json:"read_at"`
	ChangedAt *time.Time  `json:"changed_at"`
	Seq       stream.Seq  `json:"seq,omitempty" doc:"The stream event that last wrote it."`
	Reason    string      `json:"reason,omitempty" doc:"Why a number is empty: the text that it was given, and what is wrong with that."`
	Cut       bool        `json:"cut,omitempty" doc:"In a list: the value is only the start of a long text. Read it alone to get all of it."`
}

// ReadingOf returns the API's form of a reading.
func ReadingOf(r engine.Reading) Reading {
	return Reading{r.Value, r.Display, r.Stale, timeOrNull(r.ReadAt), timeOrNull(r.ChangedAt), r.Seq, r.Reason, r.Cut}
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}

// Names returns a distinct name for each parameter. It uses the id for one that has no name, or whose name an earlier
// one has.
func Names(params []*protocols.Param) []string {
	names, taken := make([]string, len(params)), map[string]bool{"": true}
	for i, p := range params {
		names[i] = p.Name
		if taken[p.Name] {
			names[i] = strconv.Itoa(p.ID)
		}
		taken[names[i]] = true
	}
	return names
}

// columnNames returns the names of the selected columns, which do not depend on the selection.
func (q *Query) columnNames() []string {
	all, names := Names(q.table.Array.Columns), make([]string, len(q.columns))
	for i, column := range q.columns {
		names[i] = all[column.Column]
	}
	return names
}

// Encoder writes a query's rows as JSON objects, each on one line and with its members in the order of the columns.
type Encoder struct{ members [][]byte }

// Encoder returns an encoder for the query's rows.
func (q *Query) Encoder() Encoder {
	var e Encoder
	before := byte('{')
	for _, name := range q.columnNames() {
		e.members = append(e.members, append(appendJSON([]byte{before}, name), ':'))
		before = ','
	}
	return e
}

// Append appends a row: its values by column name or, when it has details, its keys and its readings by column name.
func (e Encoder) Append(to []byte, row Row) []byte {
	if row.Readings == nil {
		for i, cell := range row.Cells {
			to = AppendValue(append(to, e.members[i]...), cell)
		}
		return append(to, '}')
	}
	to = appendJSON(append(to, `{"key":`...), row.Key)
	to = appendJSON(append(to, `,"display_key":`...), row.DisplayKey)
	to = append(to, `,"cells":`...)
	for i, reading := range row.Readings {
		to = appendJSON(append(to, e.members[i]...), ReadingOf(reading))
	}
	return append(to, "}}"...)
}

// AppendValue appends a value as JSON.
func AppendValue(to []byte, v value.Value) []byte {
	switch {
	case v.IsNumber():
		return v.Append(to)
	case v.IsEmpty():
		return append(to, "null"...)
	}
	return appendJSON(to, v.String())
}

// appendJSON is for text and readings, which always have a JSON form.
func appendJSON[T string | Reading](to []byte, item T) []byte {
	text, _ := json.Marshal(item)
	return append(to, text...)
}
