package values

import (
	"fmt"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine/internal/extract"
	"github.com/pollux-engine/pollux/engine/internal/plan"
	"github.com/pollux-engine/pollux/engine/stream"
	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
	"github.com/pollux-engine/pollux/protocols/value"
)

const maxBytes = 1 << 20

const testProtocol = `<Protocol><Name>Test</Name><Type>plain</Type><Params>
  <Param id="1" save="true"><Name>level</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
  <Param id="2"><Name>rate</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
  <Param id="3"><Name>note</Name><Type>read</Type></Param>
  <Param id="10"><Name>ports</Name><Type>array</Type><ArrayOptions index="0">
    <ColumnOption idx="0" pid="11" type="retrieved"/><ColumnOption idx="1" pid="12" type="retrieved"/>
  </ArrayOptions></Param>
  <Param id="11"><Name>port</Name><Type>read</Type></Param>
  <Param id="12"><Name>state</Name><Type>read</Type></Param>
</Params></Protocol>`

// plainMarkup gives a protocol one operation, which reads its level and its rate.
type plainMarkup struct{}

func (plainMarkup) Syntax() schema.Syntax { return schema.Syntax{Types: []string{"plain"}} }

func (plainMarkup) Load(b *protocols.Builder) {
	b.AddExchange(b.AddOperation("read", b.Root), b.Root).Readings = b.Protocol.Params[:2]
	b.MakeRate(b.Protocol.Params[1])
}

// rig is a running Store that watches and saves all it can.
type rig struct {
	Store
	t        require.TestingT
	protocol *protocols.Protocol
	exchange *protocols.Exchange
	context  Context
	writer   Writer

	changes []Change
	saved   []Saved
}

func newRig(t require.TestingT, saved ...Saved) *rig {
	language := protocols.Language{Drivers: []protocols.Markup{plainMarkup{}}}
	p, findings := language.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(testProtocol)}}, "p.xml")
	require.NotNil(t, p, findings)
	compiled, err := plan.Compile(p)
	require.NoError(t, err)
	r := &rig{t: t, protocol: p, exchange: p.Exchanges[0], context: Context{Now: time.Unix(1000, 0)}}
	r.Init(Config{
		Plan: compiled, Journal: stream.NewRecorder(0).NewLog(p), Listener: r, Outboxes: new(Outboxes), MaxBytes: maxBytes, Saves: true,
	}, func(*protocols.Param) bool { return true })
	r.Reset(nil, saved)
	r.Start()
	r.writer = r.Writer(&r.context)
	return r
}

func (r *rig) Changed(changes []Change) { r.changes = append(r.changes, changes...) }
func (r *rig) Save(saved []Saved)       { r.saved = append(r.saved, saved...) }

func (r *rig) param(name string) *protocols.Param { return r.protocol.ParamByName(name) }

// poll stores a good reply with one reading, a second after the last.
func (r *rig) poll(name string, n int64, reply Reply) {
	r.context.Now, r.context.Seq = r.context.Now.Add(time.Second), r.context.Seq+1
	reply.Exchange, reply.At, reply.Good = r.exchange, r.context.Now, true
	require.NoError(r.t, r.writer.Replies().StoreParts(&reply, nil))
	_, problems := r.writer.Replies().StoreResult(nil, []extract.Field{{Param: r.param(name), Value: value.Int(n)}}, nil)
	require.Empty(r.t, problems)
	r.writer.Freshness().Succeeded(r.protocol.Exchanges, false, nil)
	r.context.Origin = 0
}

// show gives a scalar, with a ? behind it if it is stale.
func (r *rig) show(name string) string {
	reading := r.Reader().Scalar(r.param(name))
	return mark(reading.Value.String(), reading.Stale)
}

func mark(text string, stale bool) string {
	if stale {
		return text + "?"
	}
	return text
}

// writeRows takes rows such as "a=up b=down".
func (r *rig) writeRows(rows string, replace bool) error {
	var cells []value.Value
	for row := range strings.FieldsSeq(rows) {
		key, state, _ := strings.Cut(row, "=")
		cells = append(cells, value.Text(key), value.Text(state))
	}
	_, err := r.writer.WriteRows(r.param("ports"), cells, replace, time.Time{})
	return err
}

func (r *rig) rows() string {
	var rows []string
	r.Reader().ScanRows(r.param("ports"), 0, func(row Row) bool {
		rows = append(rows, row.Key()+"="+row.Value(1).String())
		return true
	})
	return strings.Join(rows, " ")
}

// flushed returns what the listener hears at the next Flush, sorted.
func (r *rig) flushed() (heard []string) {
	r.changes = nil
	r.Flush()
	for _, c := range r.changes {
		heard = append(heard, mark(fmt.Sprintf("%s=%s", c.Param.Name, c.Value), c.Stale))
	}
	slices.Sort(heard)
	return heard
}
