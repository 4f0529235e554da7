// Package jobs runs a group on request, and keeps the outcome and its rows on disk until they expire.
// A job runs at most once: one that a restart interrupts has failed.
package jobs

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
)

// Status is how far a job has come.
type Status int

// A job that succeeded has RowsRemain until its last row has been read.
const (
	Failed Status = iota
	Queued
	Running
	RowsRemain
	Complete
	Cancelled
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("there is no such job; it may have expired")
	ErrTooMany  = errors.New("too many jobs are unfinished; try again when some have ended")
	ErrCallback = errors.New("the callback is not allowed")
	ErrClosed   = errors.New("the server is stopping")
)

const (
	// DefaultTimeLimit is how long a job may wait and run, unless its request says otherwise.
	DefaultTimeLimit = 5 * time.Minute

	maxUnfinished = 10_000
	lifetime      = 24 * time.Hour // of a finished job
	maxKept       = 10_000         // finished jobs
	maxKeptBytes  = 1 << 30        // of their rows
)

// Job is one run of a group.
type Job struct {
	ID        string     `json:"id"`
	Element   string     `json:"element"`
	Group     int        `json:"group"`
	User      string     `json:"user"`
	Status    Status     `json:"status" doc:"0 failed, 1 queued, 2 running, 3 rows remain, 4 complete, 5 cancelled"`
	Error     string     `json:"error,omitempty" doc:"Why it failed."`
	Created   time.Time  `json:"created_at"`
	Started   time.Time  `json:"started_at,omitzero" doc:"When it left its queue."`
	Finished  time.Time  `json:"finished_at,omitzero"`
	TotalRows int        `json:"total_rows"`
	RowsRead  int        `json:"rows_read"`
	Event     stream.Seq `json:"seq,omitempty" doc:"Its group's event in the element's stream, once it has ended."`

	Incarnation string `json:"-"` // its element's
	Order       int64  `json:"-"` // its position among all jobs, by time of submission
}

// Batch is a job with some of its rows.
type Batch struct {
	Job
	Rows []json.RawMessage `json:"rows" nullable:"false" doc:"Objects keyed by column name."`
}
