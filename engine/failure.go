package engine

import (
	"errors"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
)

// Cause is the kind of a failure: one of those below, or one of the port's.
type Cause string

// The causes that the engine itself finds.
const (
	CauseAuth     Cause = "auth"
	CauseStatus   Cause = "status"
	CauseRequest  Cause = "request"
	CauseBlocked  Cause = "blocked"
	CauseTooLarge Cause = "too_large"
	CauseScript   Cause = "script"
	CauseExtract  Cause = "extract"
	CauseLoop     Cause = "loop"
	CauseDropped  Cause = "dropped" // a group or QAction that was asked for did not run
	CauseOverdue  Cause = "overdue" // a poll is held up; only a StaleObserver hears of it
	CausePanic    Cause = "panic"   // a fault in Pollux itself, for which the element is restarted
)

// Failure is a failed session, or failed logic. Its message is masked.
type Failure struct {
	Cause   Cause      `json:"cause"`
	Message string     `json:"message"`
	Seq     stream.Seq `json:"-"` // its error event
	Stack   string     `json:"-"` // of a panic
}

func (f Failure) String() string { return string(f.Cause) + ": " + f.Message }

// report puts a failure in the stream and tells the observer. The mutex is held.
func (e *Element) report(parent stream.Seq, key string, cause Cause, message string) *Failure {
	return e.reportEntry(&stream.Entry{Parent: parent, Key: key, Cause: string(cause), Text: message})
}

// reportEntry is report for an event that may name its item.
func (e *Element) reportEntry(entry *stream.Entry) *Failure {
	entry.Type = stream.Error
	seq := e.journal.Add(entry)
	f := &Failure{Cause: Cause(entry.Cause), Message: e.journal.Mask(entry.Text), Seq: seq}
	e.announceFailure(*f)
	return f
}

// announceFailure is called with the mutex held.
func (e *Element) announceFailure(f Failure) {
	e.engine.failures.Add(1)
	if observer := e.engine.options.Observer; observer != nil {
		observer.Failed(e, f)
	}
}

func (t *turn) fail(cause Cause, message string) *Failure { return t.failItem(0, cause, message) }

// failItem is fail for the QAction (cause script) or the parameter (cause extract) with an id.
func (t *turn) failItem(id int, cause Cause, message string) *Failure {
	return t.failEntry(&stream.Entry{ID: id, Cause: string(cause), Text: message})
}

func (t *turn) failOperation(op *protocols.Operation, cause Cause, message string) *Failure {
	return t.failEntry(&stream.Entry{Operation: op, ID: op.ID, Cause: string(cause), Text: message})
}

func (t *turn) failEntry(entry *stream.Entry) *Failure {
	entry.Parent, entry.Key = t.seq, t.row.key
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	f := t.e.reportEntry(entry)
	t.cause.noteFailure(f)
	if t.failure == nil {
		t.failure = f
	}
	return f
}

// failLogic reports failed logic, as opposed to a failed request.
func (t *turn) failLogic(cause Cause, message string) {
	t.noteFailedLogic(t.fail(cause, message))
}

// failReader is failLogic for a QAction, or for the Extracts that read a parameter.
func (t *turn) failReader(cause Cause, kind string, item *protocols.Item, problem string) {
	t.noteFailedLogic(t.failItem(item.ID, cause, describe(kind, item)+": "+problem))
}

func (t *turn) noteFailedLogic(f *Failure) {
	if t.failures++; t.origin != 0 {
		t.e.locked(func() { t.life.staleness.noteFault(int(t.e.origins.rootOf(t.origin).exchange)).logic = f })
	}
}

// failExtract reports an error of the Extracts that read a parameter.
func (t *turn) failExtract(from *protocols.Param, err error) {
	t.failReader(causeOf(err, CauseExtract), "parameter", &from.Item, err.Error())
}

// check logs why an action or a setter could not store its value. A lack of room is a failure.
func (t *turn) check(err error) {
	if errors.Is(err, errNoRoom) {
		t.failLogic(CauseTooLarge, err.Error())
	} else if err != nil {
		t.log("nothing was stored: " + err.Error())
	}
}
