package qactions

import (
	"errors"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

var errNoHistory = errors.New("this host takes no sets with a timestamp")

// writer passes a write to the host, with its timestamp if it has one.
type writer struct {
	host Host
	when int64 // Unix milliseconds, or 0
}

// writer reads a write's time.
func (r *run) writer(d *wire.Decoder) writer { return writer{r.call.Host, d.Int64()} }

func (w writer) set(p *protocols.Param, v value.Value) error {
	if w.when == 0 {
		return w.host.Set(p, v)
	} else if history, ok := w.host.(HistoryHost); ok {
		return history.SetAt(p, v, time.UnixMilli(w.when))
	}
	return errNoHistory
}

func (w writer) setCell(column *protocols.Param, key string, v value.Value) error {
	if w.when == 0 {
		return w.host.SetCell(column, key, v)
	} else if history, ok := w.host.(HistoryHost); ok {
		return history.SetCellAt(column, key, v, time.UnixMilli(w.when))
	}
	return errNoHistory
}

func (w writer) writeRows(table *protocols.Param, cells []value.Value, replace bool) error {
	if w.when == 0 {
		return w.host.WriteRows(table, cells, replace)
	} else if history, ok := w.host.(HistoryHost); ok {
		return history.WriteRowsAt(table, cells, replace, time.UnixMilli(w.when))
	}
	return errNoHistory
}
