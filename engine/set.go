package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// Why a set or a job was not taken. Nothing has changed after any of these but ErrNotSaved.
var (
	ErrRefused     = errors.New("refused")
	ErrNotWritable = errors.New("not writable")
	ErrNoRow       = qactions.ErrNoRow
	ErrStopped     = errors.New("the element is stopped")
	ErrQueueFull   = fmt.Errorf("the queue holds its limit of %d", MaxQueued)
	ErrNotSaved    = errors.New("the set was carried out, but is not on disk")
)

var errCutShort = fmt.Errorf("%w: its linked logic was cut short", ErrStopped)

// Set is a user's set.
type Set struct {
	Param  *protocols.Param // a write parameter, or its read twin
	Key    string           // the row, for a cell
	HasKey bool
	Value  value.Value
	User   string // for the stream
	// Done, if set, is called once: when nothing that the set caused runs or waits any more. finished is false if a
	// stop cut that short. It may be called under the element's mutex, and must not block.
	Done func(finished bool)
	// Tracker, if set, hears what becomes of the set. It hears nothing of one that is refused.
	Tracker Tracker
	// Follows says that the set belongs with the one before it, such as a row's next cell. It is then not refused
	// for want of room in a queue, which would leave the two half done.
	Follows bool
}

// Set carries out a user's set, after those before it. It returns the set's stream event when its linked logic is
// done and saved values are on disk. ctx ends the wait for its turn; once begun, a set is not abandoned.
func (e *Element) Set(ctx context.Context, set Set) (stream.Seq, error) {
	var t *turn
	asked := time.Now()
	set.Key = e.keyOf(set)
	w, given, err := e.accept(set)
	if err == nil {
		t, err = e.beginSet(ctx, w, set.Follows)
	}
	if err != nil {
		if set.Done != nil {
			set.Done(true)
		}
		return 0, err
	}
	var seq stream.Seq
	e.locked(func() {
		defer t.life.rest()
		ran := e.containUnlocked(func() { seq, err = t.set(set, w, given, t.now.Sub(asked)) })
		ended := e.contain(func() {
			t.cause.release()
			if t.cause.writes == nil && set.Done != nil { // it was refused after all
				set.Done(true)
			}
			t.leaveLocked()
		})
		if !ran || !ended {
			err = errCutShort
		}
	})
	saves := t.saves
	t.recycle()

	if keeper := e.engine.options.ValueStore; saves && keeper != nil {
		if err := keeper.Sync(ctx); err != nil {
			return seq, fmt.Errorf("%w: %w", ErrNotSaved, err)
		}
	}
	return seq, err
}

// CheckSet returns why Set would refuse, as things are now.
func (e *Element) CheckSet(set Set) error {
	w, _, err := e.accept(set)
	if err != nil {
		return err
	}
	if err := e.checkRow(w, e.keyOf(set)); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch l := e.life; {
	case l == nil || l.stopping:
		return ErrStopped
	case set.Follows:
		return nil
	default:
		return l.checkRoom(w)
	}
}

// accept returns the write parameter, and the value as its type.
func (e *Element) accept(set Set) (*protocols.Param, value.Value, error) {
	if !e.has(set.Param) {
		return nil, value.Value{}, fmt.Errorf("%w: the parameter is not one of protocol %s", ErrNotWritable, e.protocol.Name)
	}
	w := set.Param.Writer()
	switch {
	case w == nil:
		return nil, value.Value{}, fmt.Errorf("%w: %s has no write parameter", ErrNotWritable, set.Param.Name)
	case w.Table != nil && !set.HasKey:
		return nil, value.Value{}, fmt.Errorf("%w: %s is a column of %s, so the row's key is needed", ErrRefused, w.Name, w.Table.Name)
	case w.Table == nil && set.HasKey:
		return nil, value.Value{}, fmt.Errorf("%w: %s is not a column, so it takes no key", ErrRefused, w.Name)
	}
	v, err := w.Accept(set.Value)
	if err == nil && (w.DynamicIP != nil || w.Setter && w.Twin != nil && w.Twin.DynamicIP != nil) {
		_, err = overrideAddress(e.connections[0].address, v)
	}
	if err != nil {
		return nil, value.Value{}, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return w, v, nil
}

func (e *Element) checkRow(w *protocols.Param, key string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if w.Table != nil && e.table(w.Table).byKey[key] == nil {
		return fmt.Errorf("%w: table %s has no row %q", ErrNoRow, w.Table.Name, e.journal.Key(w, key))
	}
	return nil
}

// checkSize refuses a set that the element has no room for.
func (e *Element) checkSize(w *protocols.Param, v value.Value) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.admitValue(place{w, &e.scalars}, v); err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err := e.admitQueued(v.Size()); err != nil { // a group that it queues keeps a copy
		return fmt.Errorf("%w, or %w", ErrQueueFull, err)
	}
	return nil
}

// beginSet waits in the set queue, and returns a turn that holds the main entry point and counts as busy.
func (e *Element) beginSet(ctx context.Context, w *protocols.Param, follows bool) (*turn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.life
	switch {
	case l == nil || l.stopping:
		return nil, ErrStopped
	case len(l.entries[0].waiters) >= MaxQueued && !follows:
		return nil, ErrQueueFull
	}
	wait, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(&l.grace, func() { cancel(ErrStopped) })()

	l.busy++
	t := l.newTurn(wait, activity{"set", &w.Item})
	if !t.enterLocked() {
		l.rest()
		t.recycle()
		return nil, context.Cause(wait)
	}
	if err := l.checkRoom(w); err != nil && !follows {
		defer l.rest()
		e.contain(t.leaveLocked)
		t.recycle()
		return nil, err
	}
	l.sets++
	t.ctx, t.cause = &l.grace, &cause{set: l.sets, param: w}
	return t, nil
}

func (t *turn) set(set Set, w *protocols.Param, given value.Value, waited time.Duration) (stream.Seq, error) {
	e := t.e
	if err := e.checkRow(w, set.Key); err != nil {
		return 0, err
	}
	if w.Table != nil {
		t.row = rowContext{w.Table, set.Key}
	}
	v := given
	if len(w.Sequence) > 0 {
		if v = t.interpret(w, given, t); v.IsEmpty() && !given.IsEmpty() {
			return 0, fmt.Errorf("%w: the Sequence of %s has no result for this value; a parameter that it uses may be empty", ErrRefused, w.Name)
		}
	}
	if err := e.checkSize(w, v); err != nil {
		return 0, err
	}
	e.engine.sets.Add(1)
	start, s := t.now, t.open(&stream.Entry{Type: stream.Set, ID: w.ID, Value: given, Text: set.User, Waited: waited})
	var row *rowChange
	e.locked(func() {
		t.life.openWrites().begin(t.cause, set, given, s.seq)
		t.ownRow = ownRow{t.row, t.lastKnownRow()}
		t.identity.forgive()
		if v != given {
			t.life.noteScaled(w, scaledSet{given, v})
		}
		t.write(place{w, &e.scalars}, &e.scalars.cells[w.Index], v, true)
		row = t.rowAfterSet(w, given)
	})
	t.raise(event{param: w, given: given, row: row})
	t.close(&s, waited, t.since(start))
	if t.halted {
		return s.seq, errCutShort
	}
	return s.seq, nil
}

// rowAfterSet returns the current row as it is, and as a set on w would make it. The mutex is held.
func (t *turn) rowAfterSet(w *protocols.Param, v value.Value) *rowChange {
	if w.Table == nil || t.row.table != w.Table {
		return nil
	}
	r := t.e.table(w.Table).byKey[t.row.key]
	if r == nil {
		return nil
	}
	change := &rowChange{key: r.key, old: r.appendValues(nil), new: r.appendValues(nil)}
	if w.Column >= 0 {
		change.new[w.Column], _ = w.Table.Array.Columns[w.Column].Convert(v)
	}
	return change
}

// scaledSet is a user's value, and what the write parameter's Sequence made of it.
type scaledSet struct{ given, stored value.Value }

// noteScaled is called with the mutex held.
func (l *life) noteScaled(w *protocols.Param, set scaledSet) {
	if l.scaled == nil {
		l.scaled = map[*protocols.Param]scaledSet{}
	}
	l.scaled[w] = set
}
