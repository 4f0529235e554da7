package engine

import (
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
)

// Key returns the row's key or, if that holds a secret, a stand-in that names the row wherever a key is asked for.
func (r Row) Key() string {
	shown := r.e.journal.Key(r.table, r.row.key)
	if shown != r.row.key {
		r.row.secretKey = true
	} else if r.row.secretKey { // the stream has forgotten the secret
		shown = r.e.journal.StandIn(r.row.key, mask.Hidden)
	}
	return shown
}

// standIn returns what the key column shows of a key that holds a secret, and "" for any other cell.
func (r Row) standIn(column int) string {
	if column == r.table.Array.Key {
		if shown := r.Key(); shown != r.row.key {
			return shown
		}
	}
	return ""
}

// RowKey returns the key, with its secrets, of the row that a stand-in names. Any other text is returned as it is.
func (e *Element) RowKey(table *protocols.Param, shown string) string {
	if !e.hasTable(table) {
		return shown
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := e.findRow(table, shown); r != nil {
		return r.key
	}
	return shown
}

// keyOf returns the key of a set's row, which may have been given by its stand-in.
func (e *Element) keyOf(set Set) string {
	if !set.HasKey || !e.has(set.Param) || set.Param.Table == nil {
		return set.Key
	}
	return e.RowKey(set.Param.Table, set.Key)
}

// findRow returns the row with a key or a stand-in, or nil. The mutex is held.
func (e *Element) findRow(table *protocols.Param, key string) *row {
	tb := e.table(table)
	if r := tb.byKey[key]; r != nil {
		return r
	}
	if fingerprint, is := stream.ParseStandIn(key); is {
		for _, r := range tb.ordered() {
			if e.journal.Fingerprint(r.key) == fingerprint {
				return r
			}
		}
	}
	return nil
}
