package qactions

import (
	"errors"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// ErrAbandon ends the script at once when a Host's error wraps it: no catch or finally block runs.
var ErrAbandon = errors.New("abandoned")

// ErrNoRow is what the error of a Host's SetCell wraps when the row is not there.
var ErrNoRow = errors.New("no such row")

// Host is the element that a script runs for. Its methods are called only on Run's goroutine, in the script's order.
// A Host keeps no slice that it is passed, and copies text that it stores.
//
// A row's key is the text of its key cell after Convert; empty and "" are missing keys.
// An error is thrown in the script. It ends the script instead if it wraps ErrAbandon, or if the write was buffered.
type Host interface {
	// Value returns a scalar, or what a column's write twin holds.
	Value(p *protocols.Param) value.Value
	// Row returns a row's cells.
	Row(table *protocols.Param, key string) ([]value.Value, bool)
	// Rows visits the rows in order. visit neither blocks nor keeps cells.
	Rows(table *protocols.Param, visit func(cells []value.Value))
	// RowCount returns how many rows a table has.
	RowCount(table *protocols.Param) int
	// MostRows returns how many rows the largest table has. Writes that may pass the limit are not buffered.
	MostRows() int
	// Linked reports whether a set on p runs logic, and so cannot be buffered. For a table that is any write of
	// rows, and for a column a set on one of its cells.
	// The answer is the same for all elements of a protocol.
	Linked(p *protocols.Param) bool
	// Set converts v with p.Convert, stores it and runs the linked logic.
	Set(p *protocols.Param, v value.Value) error
	// SetCell does the same for a column or its write twin. A missing row is an ErrNoRow.
	SetCell(column *protocols.Param, key string, v value.Value) error
	// WriteRows adds or updates rows by key. cells holds row after row, each as wide as the table; value.Keep()
	// leaves a cell as it is. With replace, all other rows are removed and the table takes this order.
	// A missing or repeated key, or too many rows, is an error and changes nothing.
	WriteRows(table *protocols.Param, cells []value.Value, replace bool) error
	// DeleteRows removes rows, and skips keys that are not there.
	DeleteRows(table *protocols.Param, keys []string) error
	// CheckTrigger fires a trigger.
	CheckTrigger(t *protocols.Trigger) error
	// Log records a script's message.
	Log(text string)
}

// HistoryHost is a Host that takes sets with a timestamp. Each method does as the Host's without At,
// for values that were measured at that time.
type HistoryHost interface {
	SetAt(p *protocols.Param, v value.Value, when time.Time) error
	SetCellAt(column *protocols.Param, key string, v value.Value, when time.Time) error
	WriteRowsAt(table *protocols.Param, cells []value.Value, replace bool, when time.Time) error
}

// KeyHost is a Host whose tables may have autoincrement columns.
type KeyHost interface {
	// NextKey returns a key that such a table has never had.
	NextKey(table *protocols.Param) (value.Value, error)
}
