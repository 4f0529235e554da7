package writes_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/internal/monitor/writes"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// behaviour is what the device does with a write.
type behaviour int

const (
	obeys   behaviour = iota
	ignores           // it answers 200 all the same
	refuses           // with a 500
	hangsUp           // having obeyed
	hangs             // likewise
	unreachable
	behaviours
)

// world is what outlasts a process: its disk, and the device of all its elements.
type world struct {
	mu        sync.Mutex
	disk      []store.Record
	full      bool
	behaviour behaviour
	level     string
	received  map[string][]behaviour // by value
}

func (w *world) do(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// process is one simulated process, and its store.Records. Once killed, it no longer affects the world.
type process struct {
	*world
	pending   []store.Record
	killed    bool
	stepsLeft int // if above 0, the steps until it is killed
}

// step is a moment at which the process may be killed. It reports whether it lives.
func (p *process) step() bool {
	p.stepsLeft--
	if p.stepsLeft == 0 {
		p.killed = true
	}
	return !p.killed
}

func (p *process) Write(records ...store.Record) {
	p.do(func() { p.pending = append(p.pending, records...) })
}

func (p *process) Sync(context.Context) (err error) {
	p.do(func() {
		switch {
		case len(p.pending) == 0:
		case p.full:
			err = store.ErrFull
		case p.step():
			p.disk, p.pending = p.stored(), nil
			p.step()
		}
	})
	return err
}

func (p *process) Commit(ctx context.Context, records ...store.Record) error {
	p.Write(records...)
	return p.Sync(ctx)
}

func (p *process) stored() []store.Record {
	return slices.DeleteFunc(store.Latest(slices.Concat(p.disk, p.pending)), func(r store.Record) bool { return r.Data == nil })
}

func (p *process) Read(_ context.Context, kind string) (found []store.Record, _ error) {
	p.do(func() { found = slices.DeleteFunc(p.stored(), func(r store.Record) bool { return r.Kind != kind }) })
	return found, nil
}

func (p *process) ReadOwned(_ context.Context, owners ...string) (found []store.Record, _ error) {
	p.do(func() {
		found = slices.DeleteFunc(p.stored(), func(r store.Record) bool { return !slices.Contains(owners, r.Owner) })
	})
	return found, nil
}

func (p *process) dial(context.Context, string, string) (conn net.Conn, err error) {
	p.do(func() {
		if p.behaviour == unreachable || p.killed {
			err = errors.New("connection refused")
			return
		}
		var far net.Conn
		conn, far = net.Pipe()
		go p.serve(far)
	})
	return conn, err
}

func (p *process) serve(conn net.Conn) {
	defer conn.Close()
	reader := bufio.NewReader(conn)
	request, err := http.ReadRequest(reader)
	if err != nil {
		return
	}
	does, level := p.receive(request)
	wait := 100 * time.Millisecond
	if does == hangs {
		wait = time.Hour
	}
	_ = conn.SetReadDeadline(time.Now().Add(wait))
	_, _ = reader.Peek(1) // which ends when the poller gives up
	if status := map[behaviour]int{obeys: 200, ignores: 200, refuses: 500}[does]; status != 0 {
		body := fmt.Sprintf(`{"level": %q}`, level)
		fmt.Fprintf(conn, "HTTP/1.1 %d X\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", status, len(body), body)
	}
}

func (p *process) receive(request *http.Request) (does behaviour, level string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	name, v, isWrite := strings.Cut(request.URL.Path[1:], "/")
	switch {
	case !isWrite:
		return obeys, p.level
	case !p.step():
		return hangsUp, ""
	}
	p.received[v] = append(p.received[v], p.behaviour)
	if name == "level" && p.behaviour != ignores && p.behaviour != refuses {
		p.level = v
	}
	p.step()
	return p.behaviour, ""
}

// rig runs elements of amplifier.xml, at first a and b, with their writes and alarms.
type rig struct {
	*process
	t       *testing.T
	dir     string
	sealer  *store.Store
	yaml    string
	reloads int
	permit  func() error

	fleet  *fleet.Fleet
	alarms *alarms.Manager
	writes *writes.Manager
	stop   func()
}

func inVirtualTime(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, dir: t.TempDir(), yaml: "elements: [{name: a}, {name: b}]"}
		r.process = &process{world: &world{level: "first", received: map[string][]behaviour{}}}
		require.NoError(t, os.CopyFS(r.dir, os.DirFS("testdata")))
		r.sealer = r.openStore()
		defer r.sealer.Close()
		r.start()
		defer func() { r.stop() }()
		test(t, r)
	})
}

func (r *rig) openStore() *store.Store {
	s, err := store.Open(r.t.TempDir())
	require.NoError(r.t, err)
	return s
}

func (r *rig) load() *config.Config {
	path := filepath.Join(r.dir, "pollux.yaml")
	defaults := fmt.Sprintf("defaults: {protocol: amplifier.xml, address: 127.0.0.1, retries: 0, timeout: %dms}\n", 8000+r.reloads)
	require.NoError(r.t, os.WriteFile(path, []byte(defaults+r.yaml), 0o600))
	c, findings := config.Load(path)
	require.NotNil(r.t, c, "%v", findings)
	return c
}

// observer passes the engine's events to both the alarms and the writes.
type observer struct {
	*alarms.Manager
	writes *writes.Manager
}

func (o observer) StateChanged(e *engine.Element, state engine.State, seq stream.Seq) {
	o.Manager.StateChanged(e, state, seq)
	o.writes.StateChanged(e, state, seq)
}

// start runs a new process, which has nothing but the records on disk, as on another node of a cluster.
func (r *rig) start() {
	r.process = &process{world: r.world}
	c, log, history := r.load(), slog.New(slog.DiscardHandler), r.openStore()
	var err error
	r.alarms, err = alarms.Open(r.t.Context(), alarms.Options{Store: history, Records: r.process, Settings: c.Alarms, Log: log})
	require.NoError(r.t, err)
	r.writes = writes.New(writes.Options{Records: r.process, Sealer: r.sealer, Alarms: r.alarms, Log: log, Permit: r.permit})
	options := engine.Options{
		Scripts: qactions.NewPool(qactions.Settings{InProcess: true}), Ports: port.NewRegistry(port.Options{Dial: r.dial}),
		Streams: stream.NewRecorder(0), Observer: observer{r.alarms, r.writes},
	}
	r.fleet = fleet.New(fleet.Options{Engine: options, Records: r.process, Sealer: r.sealer, Hooks: []fleet.Hook{r.alarms, r.writes}, Log: log})
	r.stop = func() {
		r.fleet.Close()
		options.Ports.Close()
		options.Scripts.Close()
		r.writes.Close()
		_ = errors.Join(r.alarms.Close(), r.Sync(context.Background())) // the disk may be full
		require.NoError(r.t, history.Close())
	}
	require.NoError(r.t, r.fleet.Open(r.t.Context(), c))
	synctest.Wait()
}

func (r *rig) restart() {
	r.stop()
	r.start()
}

func (r *rig) kill() {
	r.do(func() { r.killed = true })
	r.restart()
}

// reload restarts every element.
func (r *rig) reload() {
	r.reloads++
	_, err := r.fleet.Configure(r.t.Context(), r.load())
	require.NoError(r.t, err)
}

func (r *rig) deviceNow(does behaviour) { r.do(func() { r.behaviour = does }) }

func (r *rig) trySet(element, name, v string) (writes.Receipt, error) {
	e := r.fleet.Get(element).Element
	return r.writes.Set(r.t.Context(), e, engine.Set{Param: e.Protocol().FindParam(name), Value: value.Text(v), User: "ann"})
}

func (r *rig) set(element, name, v string) writes.Receipt {
	r.t.Helper()
	receipt, err := r.trySet(element, name, v)
	require.NoError(r.t, err)
	pass(time.Second)
	return receipt
}

func (r *rig) list(elements ...string) []writes.Write {
	return r.writes.List(r.t.Context(), func(e string) bool { return len(elements) == 0 || slices.Contains(elements, e) }, "", 100_000)
}

// statuses returns an element's writes, oldest first, as value=status, with ? until that is final.
func (r *rig) statuses() string {
	var words []string
	for _, w := range slices.Backward(r.list("a")) {
		words = append(words, fmt.Sprintf("%s=%s%s", w.Value, w.Status, map[bool]string{false: "?"}[w.Final]))
	}
	return strings.Join(words, " ")
}

// alarmsOf returns an element's alarms about writes.
func (r *rig) alarmsOf(element string) (found []alarms.Alarm) {
	for alarm := range r.alarms.Active(alarms.Filter{Element: element}, "") {
		if alarm.Kind == alarms.OfSet {
			found = append(found, *alarm)
		}
	}
	return found
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}
