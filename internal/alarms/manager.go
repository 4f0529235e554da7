package alarms

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/pollux-engine/pollux/internal/config"
	"github.com/pollux-engine/pollux/internal/store"
)

// The kinds of record that an element's alarms and masks are kept in.
const (
	alarmKind = "alarm"
	maskKind  = "alarm-mask"
)

// ErrNotFound means that there is no such alarm, mask or exchange.
var ErrNotFound = errors.New("it does not exist, or no longer does")

// Manager holds the alarms of the elements that run here. It is an engine.Observer and a fleet.Hook.
type Manager struct {
	records  store.Records
	node     string
	history  *history
	webhooks *webhooks
	log      *slog.Logger
	plans    plans
	version  atomic.Uint64
	index    index

	mu           sync.RWMutex // never held together with a monitor's
	monitors     map[string]*monitor
	incarnations map[string]string // of the elements that have one, for monitors that are made later
}

// Options is what a manager runs on.
type Options struct {
	Store    *store.Store  // for the history
	Records  store.Records // for elements' active alarms and masks
	Node     string        // this one's name in a cluster, and else empty
	Settings config.Alarms
	Log      *slog.Logger
}

// Open starts a manager. It must come before elements' records are read, because it finishes what a crash left half written.
func Open(ctx context.Context, o Options) (*Manager, error) {
	m := &Manager{records: o.Records, node: o.Node, log: o.Log, monitors: map[string]*monitor{}, incarnations: map[string]string{}}
	m.plans.known = map[planKey]weak.Pointer[plan]{}
	m.history = &history{db: o.Store, records: o.Records, log: o.Log, turn: make(chan struct{}, 1), inUse: m.exchangesInUse}
	m.history.report = m.Reporter(Fault{OfDisk, "alarm history"})
	m.webhooks = &webhooks{history: m.history, log: o.Log, report: m.Report}
	m.history.written = m.webhooks.wake
	if err := m.history.recover(ctx); err != nil {
		return nil, fmt.Errorf("reading the alarms: %w", store.Explain(err))
	}
	if err := m.restoreFaults(ctx); err != nil {
		return nil, err
	}
	return m, m.Configure(ctx, o.Settings)
}

// Configure puts the retention and the webhooks into effect. Templates come with elements' definitions.
func (m *Manager) Configure(ctx context.Context, settings config.Alarms) error {
	m.history.retention.Store(int64(time.Duration(settings.Retention)))
	if err := m.webhooks.configure(ctx, settings.Webhooks); err != nil {
		return fmt.Errorf("setting up the webhooks: %w", store.Explain(err))
	}
	return nil
}

// Close puts all that has happened on disk, and stops the webhooks. Elements must have stopped.
func (m *Manager) Close() error {
	m.each((*monitor).release)
	err := m.history.close()
	m.webhooks.stop()
	return err
}

// Version rises whenever the active alarms or the masks change.
func (m *Manager) Version() uint64 { return m.version.Load() }

// Severity returns the worst severity among an element's alarms that are not masked.
func (m *Manager) Severity(element string) (worst Severity) {
	m.with(element, func(monitor *monitor) { worst = monitor.severity() })
	return worst
}

// with runs f under the lock of an element's monitor, if it has one.
func (m *Manager) with(element string, f func(*monitor)) (found bool) {
	m.mu.RLock()
	monitor := m.monitors[element]
	m.mu.RUnlock()
	return monitor != nil && monitor.run(f)
}

// ensure is with, but makes the monitor if there is none.
func (m *Manager) ensure(element string, f func(*monitor)) {
	m.mu.Lock()
	found := m.monitors[element]
	if found == nil {
		found = &monitor{manager: m, element: element, incarnation: m.incarnations[element]}
		m.monitors[element] = found
	}
	m.mu.Unlock()
	found.run(f)
}

// each runs f for every monitor, under its lock.
func (m *Manager) each(f func(*monitor)) {
	m.mu.RLock()
	monitors := slices.Collect(maps.Values(m.monitors))
	m.mu.RUnlock()
	for _, monitor := range monitors {
		monitor.run(f)
	}
}

func (m *monitor) run(f func(*monitor)) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.released {
		return false
	}
	f(m)
	return true
}

// syncUnless returns err or, without one, waits until what has happened to an element is on disk.
// For a fault it does not, as that may be the disk's.
func (m *Manager) syncUnless(ctx context.Context, element string, err error) error {
	if err != nil || element == NoElement {
		return err
	}
	return m.Sync(ctx)
}

// Sync waits until all that has happened is on disk.
func (m *Manager) Sync(ctx context.Context) error {
	if err := m.history.flush(ctx); err != nil {
		return err
	}
	return m.records.Sync(ctx)
}
