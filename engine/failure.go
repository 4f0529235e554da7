package engine

import "github.com/pollux-engine/pollux/engine/stream"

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
	seq := e.journal.Add(&stream.Entry{Type: stream.Error, Parent: parent, Key: key, Cause: string(cause), Text: message})
	f := &Failure{Cause: cause, Message: e.journal.Mask(message), Seq: seq}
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

func (t *turn) fail(cause Cause, message string) *Failure {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	f := t.e.report(t.seq, t.row.key, cause, message)
	if t.failure == nil {
		t.failure = f
	}
	return f
}

// failLogic reports failed logic, as opposed to a failed request.
func (t *turn) failLogic(cause Cause, message string) {
	t.failures++
	t.fail(cause, message)
}

// check logs why an action or a setter could not store its value.
func (t *turn) check(err error) {
	if err != nil {
		t.log("nothing was stored: " + err.Error())
	}
}
