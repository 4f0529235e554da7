package fleet

import (
	"context"
	"fmt"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// Command changes an element's state.
type Command string

// The commands. An element is active after Restart.
const (
	Start   Command = "start"
	Stop    Command = "stop"
	Pause   Command = "pause"
	Restart Command = "restart"
)

// Control returns when the command is done and the state is on disk. A disk that fails does not keep an element from
// stopping; the error then says that the state is not stored yet.
func (f *Fleet) Control(ctx context.Context, name string, command Command) error {
	state, known := map[Command]config.State{Start: config.Active, Restart: config.Active, Pause: config.Paused, Stop: config.Stopped}[command]
	if !known {
		return fmt.Errorf("command %q: %w", command, ErrNotFound)
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	if !f.open {
		return ErrClosed
	}
	e := f.Get(name)
	if e == nil {
		return fmt.Errorf("element %q: %w", name, ErrNotFound)
	}
	if fault := e.Definition().Fault; fault != nil {
		return fmt.Errorf("element %q: %w: %s", name, ErrBroken, fault.Error())
	}
	e.control.Lock()
	defer e.control.Unlock()
	f.records.Write(store.Record{Kind: stateKind, Owner: name, Data: []byte(state)})
	if command == Restart {
		e.Stop()
	}
	f.runner.setState(e, state)
	if err := f.records.Sync(ctx); err != nil {
		return fmt.Errorf("element %q is %s, but that is not stored yet: %w", name, state, err)
	}
	return nil
}
