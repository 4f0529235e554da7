// Package wire defines the frames that pass between the pool and a worker.
// Both ends are the same binary, so the format may change freely.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"time"
)

// Kind tells what a frame's body holds.
type Kind byte

// Frames from the pool. A run is its id, its program's id, whether to announce it, and a Request as text.
const (
	Define Kind = iota + 1 // program id, Schema as JSON
	Forget                 // program id
	Batch                  // runs, to execute in order; sent only to a worker that has none
	Nest                   // the id of a run that waits for its Reply, and a run to execute meanwhile
	Reply                  // run id, time in the host, Outcome, the error's text, the answer
	Cancel                 // run id
)

// Frames from a worker. All but Ready start with a run's id and the script time that it has spent.
const (
	Ready   Kind = iota + 16
	Started      // an announced run begins
	Slow         // the run takes long, so the worker has dropped the rest of its Batch
	Ask          // whether the worker holds much memory, effects as text, then a question
	Done         // time since it began, Outcome, the error's text, effects
)

// Effects: what a script did, in order. Parameters and triggers go by their Index.
// A time is in Unix milliseconds, and 0 for the present.
const (
	Set          byte = iota + 1 // parameter, time, value
	SetCell                      // column, time, key, value
	WriteRows                    // table, time, replace, cells
	DeleteRows                   // table, keys
	CheckTrigger                 // trigger
	Log                          // text
	SetState                     // key, JSON text or "" to delete it
)

// Questions, and after the colon their answers.
const (
	Flush      byte = iota + 1 // nothing
	Do                         // one effect that runs linked logic or may be refused: the most rows in any table
	GetValue                   // parameter: value
	GetScalars                 // : pairs of parameter and value, for all but long text
	GetCount                   // table: row count
	GetRow                     // table, key: row count, cells if it exists
	GetColumn                  // column: a value for each row
	GetTable                   // table: cells for each row
	GetState                   // : pairs of key and JSON text
	NextKey                    // table: a key that its autoincrement column has not had
)

// Outcomes of a run, and of a question.
const (
	OK        byte = iota
	Threw          // the script threw; in a Reply, it is to throw
	HostError      // the script ended with the error in its latest Reply; in a Reply, it is to end
	TimedOut
	Cancelled
)

const (
	headerSize = 5
	readSize   = 64 << 10
	maxGuess   = 64 << 20 // the most memory that is allocated before a frame's body has arrived
)

// ErrMalformed reports a frame that breaks the format.
var ErrMalformed = errors.New("malformed frame")

// Reader splits a stream into frames.
type Reader struct{ in *bufio.Reader }

// NewReader reads frames from in.
func NewReader(in io.Reader) *Reader { return &Reader{bufio.NewReaderSize(in, readSize)} }

// Next waits for the next frame.
func (r *Reader) Next() (Kind, string, error) {
	header, err := r.in.Peek(headerSize)
	if err != nil {
		return 0, "", err
	}
	size, kind := int(binary.LittleEndian.Uint32(header)), Kind(header[4])
	if size < 0 || (kind < Define || kind > Cancel) && (kind < Ready || kind > Done) {
		return 0, "", ErrMalformed
	}
	_, _ = r.in.Discard(headerSize) // cannot fail after Peek
	var body strings.Builder
	body.Grow(min(size, maxGuess))
	for body.Len() < size {
		part, err := r.in.Peek(min(size-body.Len(), max(r.in.Buffered(), 1)))
		if err != nil {
			return 0, "", err
		}
		body.Write(part)
		_, _ = r.in.Discard(len(part))
	}
	return kind, body.String(), nil
}

// Overtime describes the end of a script that used up its time, whichever side notices.
func Overtime(limit time.Duration) string { return "ran over its time limit (" + limit.String() + ")" }
