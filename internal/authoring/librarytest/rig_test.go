package librarytest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/lib/enginetest"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/library"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// waitLimit bounds every wait. It is long because a passing test never uses it up.
const waitLimit = time.Minute

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func builtIn(t *testing.T, name string) *protocols.Protocol {
	t.Helper()
	folder, found := library.Folder(name)
	require.True(t, found)
	p, findings := engine.LoadFS(folder, library.File)
	require.Empty(t, findings)
	return p
}

func load(t *testing.T, path string) *protocols.Protocol {
	t.Helper()
	p, findings := engine.Load(path)
	require.Empty(t, findings)
	return p
}

// rig is an engine that notes its elements' failures.
type rig struct {
	t      *testing.T
	engine *engine.Engine

	mu       sync.Mutex
	failures map[*engine.Element][]string
	alarms   map[*engine.Element]*alarms.Manager
}

func newRig(t *testing.T, listeners ...driver.Listener) *rig {
	r := &rig{t: t, failures: map[*engine.Element][]string{}, alarms: map[*engine.Element]*alarms.Manager{}}
	scripts := qactions.NewPool(qactions.Settings{InProcess: true, RequestResult: waitLimit})
	ports := port.NewRegistry(port.Options{})
	r.engine = engine.New(engine.Options{Scripts: scripts, Ports: ports, Observer: r, Listeners: listeners})
	t.Cleanup(func() {
		r.engine.Close()
		ports.Close()
		scripts.Close()
	})
	return r
}

func (r *rig) Changed(e *engine.Element, changes []engine.Change) { r.alarmsOf(e).Changed(e, changes) }

func (r *rig) alarmsOf(e *engine.Element) *alarms.Manager {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.alarms[e]
}

func (*rig) StateChanged(*engine.Element, engine.State, stream.Seq) {}
func (*rig) Answered(*engine.Element)                               {}

func (r *rig) Failed(e *engine.Element, f engine.Failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures[e] = append(r.failures[e], f.String())
}

type option func(*engine.Settings)

func account(username, password string) option {
	return func(s *engine.Settings) { s.Username, s.Password = username, password }
}

// admin is the account that every server and mock has.
func admin() option { return account("admin", "open-sesame") }

func parameter(name, text string) option {
	return func(s *engine.Settings) { s.Parameters = map[string]value.Value{name: value.Text(text)} }
}

// add returns a paused element: it polls only when the test says so.
func (r *rig) add(p *protocols.Protocol, address string, options ...option) element {
	r.t.Helper()
	settings := engine.Settings{Name: address, Protocol: p, Addresses: []string{address}, Timing: protocols.Timing{Timeout: waitLimit}}
	for _, apply := range options {
		apply(&settings)
	}
	var manager *alarms.Manager
	manager, settings.Watch = alarms.InMemory(settings.Name, p)
	e, err := r.engine.NewElement(settings)
	require.NoError(r.t, err)
	r.mu.Lock()
	r.alarms[e] = manager
	r.mu.Unlock()
	e.Pause()
	added := element{e, r}
	added.wait()
	return added
}

func start(t *testing.T, p *protocols.Protocol, address string, options ...option) element {
	t.Helper()
	return newRig(t).add(p, address, options...)
}

type element struct {
	*engine.Element
	*rig
}

// wait lets the queues empty, and returns the failures since the last wait, one a line.
func (e element) wait() string {
	e.t.Helper()
	ctx, cancel := context.WithTimeout(e.t.Context(), 2*waitLimit)
	defer cancel()
	require.NoError(e.t, e.WaitIdle(ctx))
	e.mu.Lock()
	defer e.mu.Unlock()
	defer delete(e.failures, e.Element)
	return strings.Join(e.failures[e.Element], "\n")
}

func (e element) tryPoll() string {
	e.t.Helper()
	e.RunTimers()
	return e.wait()
}

func (e element) poll() {
	e.t.Helper()
	require.Empty(e.t, e.tryPoll())
}

// pollUntil polls until a condition holds, for changes that a real server makes asynchronously.
func (e element) pollUntil(done func() bool) {
	e.t.Helper()
	eventually(e.t, func() bool {
		e.poll()
		return done()
	})
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.Now().Add(waitLimit); !done(); <-ticker.C {
		require.True(t, time.Now().Before(deadline), "it did not happen within %v", waitLimit)
	}
}

func (e element) param(name string) *protocols.Param {
	e.t.Helper()
	p := e.Protocol().FindParam(name)
	require.NotNil(e.t, p, name)
	return p
}

// offer makes a set, on a cell if there is a key, and does not wait for the device.
func (e element) offer(name, text string, key ...string) error {
	e.t.Helper()
	_, err := e.Set(e.t.Context(), engine.Set{Param: e.param(name), Value: value.Text(text), Key: strings.Join(key, ""), HasKey: key != nil})
	return err
}

func (e element) trySet(name, text string, key ...string) string {
	e.t.Helper()
	require.NoError(e.t, e.offer(name, text, key...))
	return e.wait()
}

func (e element) set(name, text string, key ...string) {
	e.t.Helper()
	require.Empty(e.t, e.trySet(name, text, key...))
}

// get shows scalars, between commas.
func (e element) get(names ...string) string {
	e.t.Helper()
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = enginetest.Show(e.Reading(e.param(name)))
	}
	return strings.Join(shown, ",")
}

func (e element) number(name string) float64 {
	e.t.Helper()
	v := e.Reading(e.param(name)).Value
	require.True(e.t, v.IsNumber(), "%s is %s", name, e.get(name))
	return v.Float64()
}

// rows shows some columns of a table, as get does.
func (e element) rows(names ...string) (rows []string) {
	e.t.Helper()
	columns := make([]*protocols.Param, len(names))
	for i, name := range names {
		columns[i] = e.param(name)
	}
	e.ScanRows(columns[0].Table, 0, func(row engine.Row) bool {
		shown := make([]string, len(columns))
		for i, column := range columns {
			shown[i] = enginetest.Show(row.Reading(column.Column))
		}
		rows = append(rows, strings.Join(shown, ","))
		return true
	})
	return rows
}

// active returns the element's alarms, sorted, each as "parameter key severity".
func (e element) active() (list []string) {
	for a := range e.alarmsOf(e.Element).Active(alarms.Filter{}, "") {
		list = append(list, strings.Join(strings.Fields(a.Parameter+" "+a.Key+" "+a.Severity.String()), " "))
	}
	slices.Sort(list)
	return list
}

// awaitAlarm polls until the element has an alarm, written as in active.
func (e element) awaitAlarm(alarm string) {
	e.t.Helper()
	e.t.Log("waiting for", alarm)
	e.pollUntil(func() bool { return slices.Contains(e.active(), alarm) })
}

// events returns the element's stream events of one type.
func (e element) events(kind stream.Type) (events []stream.Event) {
	for _, event := range e.Stream().Events(0, 10_000) {
		if event.Type == kind {
			events = append(events, event)
		}
	}
	return events
}

// mock is a device on loopback. Its mutex is held round each request, so it also guards what the handler uses.
type mock struct {
	mu       sync.Mutex
	url      string
	requests []string
}

func serve(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, body string)) *mock {
	m := &mock{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		m.change(func() {
			m.requests = append(m.requests, r.Method+" "+r.RequestURI)
			handle(w, r, string(body))
		})
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// change runs f between two requests.
func (m *mock) change(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

// count returns how many requests have begun with this text.
func (m *mock) count(prefix string) (n int) {
	m.change(func() {
		for _, request := range m.requests {
			if strings.HasPrefix(request, prefix) {
				n++
			}
		}
	})
	return n
}

func reply(w http.ResponseWriter, status int, body string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // the test sees a reply that did not arrive
}

// hangUp closes the connection without a reply.
func hangUp() { panic(http.ErrAbortHandler) }
