package qactions_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

func TestMain(m *testing.M) {
	qactions.ServeIfWorker()
	goleak.VerifyTestMain(m)
}

func param(id int, name, kind string) string {
	return fmt.Sprintf(`<Param id="%d"><Name>%s</Name><Type>read</Type><Interprete><Type>%s</Type></Interprete></Param>`, id, name, kind)
}

func table(id int, name string, columns ...string) string {
	var options strings.Builder
	for i := range columns {
		fmt.Fprintf(&options, `<ColumnOption idx="%d" pid="%d"/>`, i, id+1+i)
	}
	return fmt.Sprintf(`<Param id="%d"><Name>%s</Name><Type>array</Type><ArrayOptions index="0">%s</ArrayOptions></Param>%s`,
		id, name, &options, strings.Join(columns, ""))
}

// usualParams has triggers a, b and c, scalars, and a table with a write twin.
func usualParams() string {
	return param(1, "a", "string") + param(2, "b", "string") + param(3, "c", "string") +
		param(10, "out", "string") + param(11, "level", "double") + param(12, "body", "string") +
		table(100, "ports", param(101, "id", "string"), param(102, "label", "string"), param(103, "speed", "double")) +
		`<Param id="152"><Name>label</Name><Type>write</Type></Param>`
}

func qaction(id int, attributes, code string) string {
	return fmt.Sprintf("\n<QAction id=\"%d\" encoding=\"javascript\" %s><![CDATA[%s]]></QAction>", id, attributes, code)
}

// scripts makes QActions for the triggers a, b and c. The first is on line 2.
func scripts(code ...string) (xml string) {
	for i, c := range code {
		xml += qaction(i+1, fmt.Sprintf(`triggers="%d"`, i+1), c)
	}
	return xml
}

// files returns a protocol file, with other files given as name and content.
func files(params, qactions string, others ...string) fstest.MapFS {
	all := fstest.MapFS{"p.xml": {Data: []byte(`<Protocol><Name>Test</Name><Type>virtual</Type><Params>` + params +
		`</Params><Triggers><Trigger id="7"><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>` +
		`<Actions><Action id="1"><On id="10">parameter</On><Type>clear</Type></Action></Actions><QActions>` + qactions + `</QActions></Protocol>`)}}
	for pair := range slices.Chunk(others, 2) {
		all[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return all
}

// connector is a loaded protocol.
type connector struct {
	*protocols.Protocol
	program *qactions.Program
}

func load(t require.TestingT, fsys fstest.MapFS) connector {
	p, findings := protocols.LoadFS(fsys, "p.xml", qactions.Check)
	require.NotNil(t, p, "%v", findings)
	return connector{p, qactions.Compile(p)}
}

func usual(t require.TestingT, code ...string) connector {
	return load(t, files(usualParams(), scripts(code...)))
}

func newPool(t testing.TB, s qactions.Settings) *qactions.Pool {
	pool := qactions.NewPool(s)
	t.Cleanup(pool.Close)
	return pool
}

// element is a Host that keeps values in maps, and runs the QActions of what is set.
type element struct {
	connector
	ctx     context.Context
	pool    *qactions.Pool
	state   qactions.State
	backoff qactions.Backoff
	chain   qactions.Chain

	values    map[*protocols.Param]value.Value
	keys      []string // of the one table
	rows      map[string][]value.Value
	unlisted  int      // rows that count against the limit without being there
	calls     []string // every write and log, in order
	reads     int      // of rows, tables and values
	scans     int
	failures  []error // of nested runs
	onRead    func()
	onTrigger func() error
	onSet     func(*protocols.Param) error
}

func (c connector) on(pool *qactions.Pool) *element {
	return &element{connector: c, ctx: context.Background(), pool: pool, values: map[*protocols.Param]value.Value{}, rows: map[string][]value.Value{}}
}

func (e *element) call(trigger *protocols.Param) *qactions.Call {
	return &qactions.Call{
		Program: e.program, QAction: trigger.QActions[0], Trigger: trigger, Element: "encoder-1",
		Chain: &e.chain, Host: e, State: &e.state, Backoff: &e.backoff,
	}
}

// fire runs the QAction of a trigger.
func (e *element) fire(trigger string) error {
	_, err := e.pool.Run(e.ctx, e.call(e.FindParam(trigger)))
	return err
}

func (e *element) get(name string) value.Value { return e.values[e.FindParam(name)] }
func (e *element) out() string                 { return e.get("out").String() }

func (e *element) Value(p *protocols.Param) value.Value {
	e.reads++
	if e.onRead != nil {
		e.onRead()
	}
	return e.values[p]
}

func (e *element) Row(_ *protocols.Param, key string) ([]value.Value, bool) {
	e.reads++
	return e.rows[key], e.rows[key] != nil
}

func (e *element) Rows(_ *protocols.Param, visit func([]value.Value)) {
	e.reads++
	e.scans++
	for _, key := range e.keys {
		visit(e.rows[key])
	}
}

func (e *element) RowCount(*protocols.Param) int  { return len(e.keys) }
func (e *element) MostRows() int                  { return len(e.keys) + e.unlisted }
func (e *element) Linked(p *protocols.Param) bool { return len(p.QActions) > 0 }
func (e *element) Log(text string)                { e.calls = append(e.calls, "log "+text) }

func (e *element) CheckTrigger(t *protocols.Trigger) error {
	e.calls = append(e.calls, fmt.Sprint("trigger ", t.ID))
	if e.onTrigger != nil {
		return e.onTrigger()
	}
	return nil
}

func (e *element) Set(p *protocols.Param, v value.Value) error {
	if e.onSet != nil {
		if err := e.onSet(p); err != nil {
			return err
		}
	}
	e.values[p], _ = p.Convert(v)
	e.calls = append(e.calls, p.Name+"="+v.String())
	if e.Linked(p) {
		if err := e.fire(p.Name); err != nil {
			e.failures = append(e.failures, err)
		}
	}
	return nil
}

func (e *element) SetCell(column *protocols.Param, key string, v value.Value) error {
	if e.rows[key] == nil {
		return qactions.ErrNoRow
	}
	e.rows[key][column.Column], _ = column.Convert(v)
	return nil
}

func (e *element) WriteRows(table *protocols.Param, cells []value.Value, replace bool) error {
	old, columns := e.rows, table.Array.Columns
	if e.MostRows()+len(cells)/len(columns) > 1_000_000 {
		return errors.New("too many rows")
	}
	if replace {
		e.keys, e.rows = nil, map[string][]value.Value{}
	}
	for changes := range slices.Chunk(cells, len(columns)) {
		key, _ := columns[0].Convert(changes[0])
		row := make([]value.Value, len(columns))
		for i, column := range columns {
			row[i] = column.Default
		}
		copy(row, old[key.String()])
		for i, change := range changes {
			if change != value.Keep() {
				row[i], _ = columns[i].Convert(change)
			}
		}
		if e.rows[key.String()] == nil {
			e.keys = append(e.keys, key.String())
		}
		e.rows[key.String()] = row
	}
	return nil
}

func (e *element) DeleteRows(_ *protocols.Param, keys []string) error {
	for _, key := range keys {
		delete(e.rows, key)
	}
	e.keys = slices.DeleteFunc(e.keys, func(key string) bool { return e.rows[key] == nil })
	return nil
}
