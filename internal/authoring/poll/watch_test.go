package poll

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/http/har"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

const gauge = `<Protocol><Name>Gauge</Name>
<Params>
  <Param id="1"><Name>reply</Name><Type>read</Type></Param>
  <Param id="2"><Name>level</Name><Type>read</Type><Display><RTDisplay>true</RTDisplay></Display></Param>
  <Param id="3"><Name>reboot</Name><Type>write</Type></Param>
</Params>
<HTTP>
  <Session id="1"><Connection id="1"><Request verb="GET" url="/level"/><Response><Content pid="1"/></Response></Connection></Session>
  <Session id="2"><Connection id="1"><Request verb="POST" url="/reboot"/></Connection></Session>
</HTTP>
<Groups>
  <Group id="1"><Content><Session>1</Session></Content></Group>
  <Group id="2"><Content><Session>2</Session></Content></Group>
</Groups>
<Triggers><Trigger id="1"><On id="3">parameter</On><Time>change</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>
<Actions><Action id="1"><On id="2">group</On><Type>execute</Type></Action></Actions>
<Timers><Timer id="1"><Time>50</Time><Content><Group>1</Group></Content></Timer></Timers>
<QActions><QAction id="1" encoding="javascript" triggers="1"/></QActions>
</Protocol>`

// screen is output that a test reads while it is written.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) await(t *testing.T, text string) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		s.mu.Lock()
		defer s.mu.Unlock()
		assert.Contains(t, s.text.String(), text)
	}, time.Minute, 10*time.Millisecond)
}

// save writes a file as careful editors do: under another name first.
func save(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path+"~", []byte(text), 0o600))
	require.NoError(t, os.Rename(path+"~", path))
}

func TestWatchFollowsSavesAndNeverRepeatsASet(t *testing.T) {
	var level, reboots atomic.Int32
	device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, level.Load())
		if r.Method == http.MethodPost {
			reboots.Add(1)
		}
	}))
	defer device.Close()
	dir := t.TempDir()
	protocol, script, recording := filepath.Join(dir, "gauge.xml"), filepath.Join(dir, "QAction_1.js"), filepath.Join(dir, "gauge.har")
	save(t, protocol, gauge)
	save(t, script, `protocol.setParameter("level", "a" + protocol.getParameter(1))`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out, status := &screen{}, make(chan int, 1)
	o := Options{Element: config.Element{Name: "poll", Protocol: protocol, Address: device.URL}, Watch: true, Record: []string{recording}, Sets: []string{"reboot=1"}}
	go func() { status <- Run(ctx, o, out, out) }()

	out.await(t, "Watching")
	save(t, script, `protocol.setParameter("level", "b" + protocol.getParameter(1))`)
	out.await(t, `level  "a0" -> "b0"`)
	save(t, protocol, strings.Replace(gauge, `pid="1"`, `pid="9"`, 1))
	out.await(t, "gauge.xml:8:")
	out.await(t, "the previous version keeps running")
	level.Store(1)
	out.await(t, `level  "b0" -> "b1"`)
	save(t, protocol, strings.Replace(gauge, "<Name>reboot", "<Name>restart", 1)+"\n")
	save(t, script, `protocol.setParameter("level", "c")`)
	out.await(t, `level  "b1" -> "c"`)
	cancel()

	assert.Equal(t, Succeeded, <-status)
	assert.EqualValues(t, 1, reboots.Load())
	saved, err := os.Open(recording)
	require.NoError(t, err)
	defer saved.Close()
	exchanges, err := har.Read(recording, saved)
	require.NoError(t, err)
	assert.Equal(t, "0 1", fmt.Sprintf("%s %s", exchanges[0].Body, exchanges[len(exchanges)-1].Body))
}

func TestChangesOfStalenessAloneAreCounted(t *testing.T) {
	before := []Value{{ID: 1, Name: "a"}, {ID: 2, Name: "b"}, {ID: 3, Name: "c", Stale: true}, {ID: 4, Name: "d"}}
	after := []Value{{ID: 1, Name: "a", Stale: true}, {ID: 2, Name: "b", Stale: true}, {ID: 3, Name: "c"}}
	assert.Equal(t, []string{"d  removed; was null", "values now stale: 2", "values fresh again: 1"}, summarize(Compare(before, after, false)))
}

func TestARecordingThatCannotBeWrittenSendsNothing(t *testing.T) {
	device := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the device was asked") }))
	defer device.Close()
	o := Options{Element: config.Element{Name: "poll", Protocol: "nginx", Address: device.URL}, Record: []string{t.TempDir()}}
	assert.Equal(t, NotStarted, Run(t.Context(), o, io.Discard, io.Discard))
}
