// Package qactions runs a protocol's JavaScript QActions in a pool of worker processes.
//
// A program that uses the pool calls ServeIfWorker first thing in main, since the workers are copies of itself.
package qactions

import (
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Call is one run of a QAction for an element.
type Call struct {
	Program *Program
	QAction *protocols.QAction
	Trigger *protocols.Param // nil when no parameter started it
	Element string
	Chain   *Chain
	Host    Host

	HasRow         bool
	RowKey         string
	OldRow, NewRow []value.Value

	State   *State
	Backoff *Backoff
}

// Result tells where a run's time went.
type Result struct {
	Waited time.Duration // for a worker
	Took   time.Duration // from then on, with the linked logic of its sets
}
