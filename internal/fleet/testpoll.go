package fleet

import (
	"cmp"
	"context"

	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// Test polls a device once with settings that need not be stored, and stores nothing. Its requests share the fleet's
// port queues. The device's failures are in the result; the error is about the settings or ctx.
func (f *Fleet) Test(ctx context.Context, e config.Element) (*poll.Result, error) {
	d, err := f.defineForTest(e)
	if err != nil {
		return nil, err
	}
	options := f.options.Engine
	options.Listeners = nil // it would take, and acknowledge, messages that it does not keep
	return poll.Once(ctx, options, d.EngineSettings(), nil)
}

func (f *Fleet) defineForTest(e config.Element) (*Definition, error) {
	e.Name = cmp.Or(e.Name, "test")
	f.mu.RLock()
	defer f.mu.RUnlock()
	if !f.open {
		return nil, ErrClosed
	}
	return f.defineEdited(e)
}
