package qactions

import (
	"bytes"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

// strictHost fails when a call breaks the Host contract.
type strictHost struct{ *testing.T }

func (h strictHost) Value(p *protocols.Param) value.Value {
	require.True(h, holdsValue(p))
	return value.Value{}
}

func (h strictHost) Row(table *protocols.Param, _ string) ([]value.Value, bool) {
	return make([]value.Value, len(table.Array.Columns)), true
}

func (h strictHost) Rows(table *protocols.Param, visit func([]value.Value)) {
	visit(make([]value.Value, len(table.Array.Columns)))
}

func (h strictHost) Set(p *protocols.Param, v value.Value) error {
	require.True(h, holdsValue(p) && v != value.Keep())
	return nil
}

func (h strictHost) SetCell(column *protocols.Param, _ string, _ value.Value) error {
	require.NotNil(h, column.Table)
	return nil
}

func (h strictHost) WriteRows(table *protocols.Param, cells []value.Value, _ bool) error {
	require.Zero(h, len(cells)%len(table.Array.Columns))
	return nil
}

func (h strictHost) DeleteRows(table *protocols.Param, _ []string) error {
	require.NotNil(h, table.Array)
	return nil
}

func (strictHost) RowCount(table *protocols.Param) int   { return len(table.Array.Columns) }
func (strictHost) MostRows() int                         { return 0 }
func (strictHost) Linked(*protocols.Param) bool          { return false }
func (strictHost) CheckTrigger(*protocols.Trigger) error { return nil }
func (strictHost) Log(string)                            {}

// FuzzFrames gives the pool's side whatever a broken worker might send about a run.
func FuzzFrames(f *testing.F) {
	protocol, findings := protocols.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(`<Protocol><Name>T</Name><Type>virtual</Type><Params>
		<Param id="1"><Name>a</Name><Type>read</Type></Param><Param id="2"><Name>b</Name><Type>read</Type></Param><Param id="3"><Name>c</Name><Type>read</Type></Param>
		<Param id="4"><Name>t</Name><Type>array</Type><ArrayOptions index="0"><ColumnOption idx="0" pid="2"/><ColumnOption idx="1" pid="3"/></ArrayOptions></Param>
		</Params><QActions><QAction id="1" encoding="javascript" triggers="1">return</QAction></QActions></Protocol>`)}}, "p.xml")
	require.NotNil(f, protocol, findings)

	effects := wire.Buffer{wire.Set, 0, byte(value.KindEmpty), wire.SetState, 1, 'k', 1, '1', wire.DeleteRows, 3, 1, 1, 'k', wire.WriteRows, 3, 1}
	effects.Values([]value.Value{value.Text("k"), value.Float(0.5)})
	for question := wire.Flush; question <= wire.GetState; question++ {
		var frames wire.Buffer
		frames.Signal(wire.Slow, 1, 0)
		mark := frames.Begin(wire.Ask)
		frames = append(frames, 1, 0)
		frames.Part(effects)
		frames = append(frames, question, 3, 0)
		frames.End(mark)
		mark = frames.Begin(wire.Done)
		frames = append(append(frames, 1, 0, 0, wire.OK, 0), effects...)
		frames.End(mark)
		f.Add([]byte(frames))
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		pool := NewPool(Settings{Start: -1, MinAvailable: -1})
		m := &worker{pool: pool, ready: true, timer: time.NewTimer(time.Hour)}
		defer m.timer.Stop()
		r := &run{id: 1, lane: &lane{}, events: make(chan event, 2)}
		r.prepare(&Call{Program: Compile(protocol), QAction: protocol.QActions[0], Host: strictHost{t}, State: &State{}}, time.Now())
		m.pending = []*run{r}
		for frames := wire.NewReader(bytes.NewReader(data)); ; {
			kind, body, err := frames.Next()
			if err != nil || m.receive(kind, body, time.Now()) != nil {
				return
			}
			if len(r.events) == 0 {
				continue
			}
			e := <-r.events
			if e.done {
				_, _ = r.conclude(e)
				require.Nil(t, m.current())
				continue
			}
			r.inHostCall = false
			if r.serve(e.body) != wire.OK {
				require.Error(t, r.hostErr)
			}
		}
	})
}
