// Package fleettest runs a fleet against a device in memory, for tests of what watches a fleet. It works in virtual time.
package fleettest

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/qactions"
)

// The protocol polls one JSON reply each second, for level, mode, label and the table ports, with id, errors
// and name, its display key.
//
//go:embed sensor.xml
var protocol []byte

// Password is that of every element.
const Password = "correct-horse"

// Watcher is what is under test.
type Watcher interface {
	engine.Observer
	fleet.Hook
	Close() error
}

// Rig is a fleet with a watcher. Its elements run sensor.xml, and time out after 5 s.
type Rig[W Watcher] struct {
	Watcher W
	Fleet   *fleet.Fleet
	Store   *store.Store

	tb    testing.TB
	dir   string
	yaml  string
	open  func(*store.Store, *config.Config) W
	stop  func()
	reply atomic.Pointer[string]
}

// Start runs a configuration without its defaults. The device fails until it is given an answer.
func Start[W Watcher](tb testing.TB, yaml string, open func(*store.Store, *config.Config) W) *Rig[W] {
	r := &Rig[W]{tb: tb, dir: tb.TempDir(), yaml: yaml, open: open}
	require.NoError(tb, os.WriteFile(filepath.Join(r.dir, "sensor.xml"), protocol, 0o600))
	r.start()
	tb.Cleanup(func() { r.stop() })
	return r
}

func (r *Rig[W]) load() *config.Config {
	path := filepath.Join(r.dir, "pollux.yaml")
	defaults := "defaults: {protocol: sensor.xml, address: 127.0.0.1, element_timeout: 5s, password: " + Password + "}\n"
	require.NoError(r.tb, os.WriteFile(path, []byte(defaults+r.yaml), 0o600))
	c, findings := config.Load(path)
	require.NotNil(r.tb, c, "%v", findings)
	return c
}

func (r *Rig[W]) start() {
	c := r.load()
	var err error
	r.Store, err = store.Open(c.Data)
	require.NoError(r.tb, err)
	r.Watcher = r.open(r.Store, c)
	options := engine.Options{
		Scripts: qactions.NewPool(qactions.Settings{InProcess: true}), Ports: port.NewRegistry(port.Options{Dial: r.dial}),
		Streams: stream.NewRecorder(0), Observer: r.Watcher,
	}
	r.Fleet = fleet.New(fleet.Options{
		Engine: options, Records: r.Store, Sealer: r.Store, Hooks: []fleet.Hook{r.Watcher}, Log: slog.New(slog.DiscardHandler),
	})
	r.stop = func() {
		r.Fleet.Close()
		options.Ports.Close()
		options.Scripts.Close()
		require.NoError(r.tb, r.Watcher.Close())
		require.NoError(r.tb, r.Store.Close())
	}
	require.NoError(r.tb, r.Fleet.Open(r.tb.Context(), c))
}

func (r *Rig[W]) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		if _, err := http.ReadRequest(bufio.NewReader(far)); err != nil {
			return
		}
		status, body := "500 Oops", ""
		if reply := r.reply.Load(); reply != nil {
			status, body = "200 OK", *reply
		}
		fmt.Fprintf(far, "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", status, len(body), body)
	}()
	return near, nil
}

// Answer gives the device a new reply, and lets two seconds pass, in which it is polled.
func (r *Rig[W]) Answer(format string, args ...any) {
	r.reply.Store(new(fmt.Sprintf(format, args...)))
	time.Sleep(2 * time.Second)
}

// Fail makes the device answer with an error, and lets some time pass.
func (r *Rig[W]) Fail(length time.Duration) {
	r.reply.Store(nil)
	time.Sleep(length)
}

// Reload puts another configuration into effect.
func (r *Rig[W]) Reload(yaml string) {
	r.yaml = yaml
	_, err := r.Fleet.Configure(r.tb.Context(), r.load())
	require.NoError(r.tb, err)
}

// Restart stops cleanly, and starts again after some time. The device then fails until it is given an answer.
func (r *Rig[W]) Restart(after time.Duration) {
	r.stop()
	r.Fail(after)
	r.start()
}

// Crash is Restart, but from the files as they are now. Nothing may be writing them.
func (r *Rig[W]) Crash(after time.Duration) {
	copied := r.tb.TempDir()
	require.NoError(r.tb, os.CopyFS(copied, os.DirFS(r.dir)))
	r.dir = copied
	r.Restart(after)
}
