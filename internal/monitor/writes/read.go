package writes

import (
	"context"
	"errors"
)

// ErrNotFound is an id that no write here has.
var ErrNotFound = errors.New("there is no such write; only the newest are kept, while their element is defined")

// Get returns a write.
func (m *Manager) Get(ctx context.Context, id string) (Write, error) {
	found := m.view(ctx, func() []*entry {
		if e := m.kept.byID[id]; e != nil {
			return []*entry{e}
		}
		return nil
	})
	if len(found) == 0 {
		return Write{}, ErrNotFound
	}
	return found[0], nil
}

// List returns the newest writes of the wanted elements, limit at most. Unless before is "", they are older than the
// one with that id. wanted must not call the manager.
func (m *Manager) List(ctx context.Context, wanted func(element string) bool, before string, limit int) []Write {
	return m.view(ctx, func() []*entry { return m.kept.newest(wanted, before, limit) })
}

// Receipt is a write as it was when its set returned. It can be followed even if its element has gone since.
type Receipt struct {
	Write
	entry *entry
}

// Wait returns a write once its outcome is known.
func (m *Manager) Wait(ctx context.Context, r Receipt) (Write, error) {
	select {
	case <-r.entry.ended:
		return m.view(ctx, func() []*entry { return []*entry{r.entry} })[0], nil
	case <-ctx.Done():
		return Write{}, ctx.Err()
	}
}

// view copies the entries that pick returns under mu. An outcome that cannot be stored is not shown as final, since the
// write would have a different outcome after a crash.
func (m *Manager) view(ctx context.Context, pick func() []*entry) []Write {
	m.mu.Lock()
	entries := pick()
	shown, latest := make([]Write, len(entries)), uint64(0)
	var unstored []*Write
	for i, e := range entries {
		shown[i] = e.Write
		if e.Final && e.change > m.stored {
			unstored, latest = append(unstored, &shown[i]), max(latest, e.change)
		}
	}
	m.mu.Unlock()
	if m.sync(ctx, latest) != nil {
		for _, w := range unstored {
			w.Final = false
		}
	}
	return shown
}
