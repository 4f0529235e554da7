package protocols_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

func complete(t *testing.T) *protocols.Protocol {
	t.Helper()
	p, findings := withHTTP().LoadFS(os.DirFS("testdata"), "complete/protocol.xml")
	require.Empty(t, findings)
	return p
}

func TestConnectionsAndThreads(t *testing.T) {
	p := complete(t)
	assert.Equal(t, []protocols.Connection{
		{Type: "http", Name: "Main", Port: 8080, Bus: "bypassProxy", Timing: protocols.Timing{
			Timeout: 1500 * time.Millisecond, Retries: new(0), ElementTimeout: 20 * time.Second, SlowPoll: time.Minute}},
		{Type: "http", Name: "Backup", Port: 81}, {Type: "http"},
	}, p.Connections)
	assert.Equal(t, []string{"General", "Ports"}, p.PageOrder)
	require.Len(t, p.Threads, 2)
	var queues [][2]int
	for _, g := range p.Groups {
		queues = append(queues, [2]int{g.Connection, g.Queue})
	}
	assert.Equal(t, [][2]int{{0, 1}, {0, 2}, {1, 1}}, queues)
}

func TestParameters(t *testing.T) {
	p := complete(t)
	gain := p.FindParam("GAIN")
	assert.Equal(t, 10, gain.ID, "a name means the read twin, wherever that stands")
	assert.Same(t, p.FindParam("60"), gain.Writer())
	assert.Same(t, gain.Twin, gain.Twin.Writer())
	assert.Nil(t, p.ParamByID(1).Writer())
	assert.True(t, gain.Saved && gain.Trending && gain.Numeric && gain.Twin.Setter)
	assert.Equal(t, value.Int(3), gain.Default)
	assert.Equal(t, protocols.Display{
		Shown: true, Control: "number", Time: protocols.DateTime, Units: "dB", Decimals: new(1), Low: value.Int(-5), Help: "Of the last stage.",
		Positions: []protocols.Placement{{Page: "General", Row: 2, Column: 1}},
	}, gain.Display)
	assert.Equal(t, &protocols.Alarm{
		Monitored: true, WaH: []value.Value{value.Int(10), value.Int(12)}, CH: []value.Value{value.Text("$-1")},
	}, gain.Alarm)
	assert.Equal(t, value.Text("\r\n"), p.FindParam("lineEnd").Default)
	assert.Equal(t, value.Text(" a "), p.FindParam("gap").Default)
	assert.Equal(t, new(1), p.FindParam("standby").DynamicIP)
}

func TestTables(t *testing.T) {
	p := complete(t)
	ports, label, port, speed := p.ParamByID(100), p.ParamByID(101), p.ParamByID(102), p.ParamByID(103)
	assert.Equal(t, []*protocols.Param{label, port, speed}, ports.Array.Columns)
	assert.Equal(t, 1, ports.Array.Key)
	assert.Equal(t, []bool{true, true, true, false}, []bool{ports.Saved, label.Saved, port.Saved, speed.Saved})
	for id, column := range map[int]int{103: 2, 151: 0, 104: -1} {
		assert.Same(t, ports, p.ParamByID(id).Table)
		assert.Equal(t, column, p.ParamByID(id).Column)
	}
	assert.Same(t, p.ParamByID(104), ports.Array.OnDelete)
	assert.Equal(t, "up/1", ports.Array.Naming.Render(values{101: value.Text("up"), 102: value.Int(1)}, nil))
	assert.Equal(t, []*protocols.Param{p.ParamByID(10), ports}, p.ParamByID(1).Extracts)
	assert.True(t, ports.Extract.PerRow)
	assert.Equal(t, []string{"slot", "port"}, port.Extract.Paths)
}

func TestDisplayKeys(t *testing.T) {
	for options, want := range map[string]string{
		`><NamingFormat>;Slot ;2; of ;3</NamingFormat>`: "Slot a of b",
		` options="|naming=-3,2|autoAdd">`:              "b-a",
		` displayColumn="1">`:                           "b",
	} {
		p := load(t, `<Params><Param id="1"><Name>t</Name><Type>array</Type><ArrayOptions`+options+
			`<ColumnOption idx="0" pid="2"/><ColumnOption idx="1" pid="3"/></ArrayOptions></Param>
			<Param id="2"><Name>a</Name><Type>read</Type></Param><Param id="3"><Name>b</Name><Type>read</Type></Param></Params>`)
		assert.Equal(t, want, p.ParamByID(1).Array.Naming.Render(values{2: value.Text("a"), 3: value.Text("b")}, nil))
	}
}

func TestParametersOfOneNamePairByTheNearestID(t *testing.T) {
	p := load(t, `<Params>
		<Param id="202"><Name>label</Name><Type>read</Type></Param><Param id="102"><Name>label</Name><Type>read</Type></Param>
		<Param id="252"><Name>label</Name><Type>write</Type></Param></Params>`)
	assert.Same(t, p.ParamByID(202), p.ParamByID(252).Twin)
	assert.Nil(t, p.ParamByID(102).Twin)
}

func TestLogic(t *testing.T) {
	p := complete(t)
	assert.Equal(t, p.Triggers[:1], p.Groups[0].After, "each applies where a group has no trigger of its own")
	assert.Equal(t, p.Triggers[1:2], p.Groups[1].After)
	assert.Equal(t, p.Triggers[3:], p.AfterStartup)
	assert.Equal(t, []protocols.Effect{{Action: p.Actions[3]}}, p.Triggers[2].Else)
	assert.Equal(t, []value.Value{value.Int(1), value.Int(5000)}, []value.Value{p.Actions[0].Value, p.Actions[1].Value})
	assert.Len(t, p.Actions[0].Params, 2)
	assert.True(t, p.Actions[4].Reschedule)

	poll := p.FindGroup("poll")
	assert.Same(t, poll, p.Ping)
	assert.Equal(t, []protocols.GroupItem{{Operation: p.Operations[0], Exchanges: p.Operations[0].Exchanges[1:], Next: 250 * time.Millisecond}}, poll.Items)
	assert.Equal(t, []bool{false, true, false}, []bool{poll.Immediate, p.Groups[1].Immediate, p.Groups[2].Immediate})
	timer := p.Timers[0]
	assert.Equal(t, []time.Duration{0, 2 * time.Second, 5 * time.Second, 75 * time.Millisecond},
		[]time.Duration{timer.Period, timer.Earliest, timer.Latest, timer.Interval})
}

func TestASlowPollNeverSendsAWrite(t *testing.T) {
	p := load(t, `<HTTP><Session id="1"><Connection><Request url="/reboot"/></Connection></Session></HTTP>
		<Groups><Group id="1"><Type>poll</Type><Content><Session>1</Session></Content></Group></Groups>`)
	assert.Nil(t, p.Ping)
}

func TestScripts(t *testing.T) {
	p := complete(t)
	assert.Equal(t, []protocols.Source{{
		Pos: protocols.Position{File: "complete/protocol.xml", Line: p.QActions[0].Pos.Line + 2, Column: 16}, Code: "const a = 1;\nconst b = 2;",
	}}, p.Shared)
	q := p.QActions[1]
	assert.Equal(t, protocols.Position{File: "complete/QAction_2.js", Line: 1, Column: 1}, q.Source.Pos)
	assert.Equal(t, []string{"Read", "Read"}, q.EntryPoints)
	assert.Equal(t, []*protocols.QAction{q}, p.ParamByID(1).QActions)
	assert.True(t, q.Row && q.Queued)
	assert.Equal(t, []string{"complete/protocol.xml", "complete/QAction_2.js", "complete/lib/text.js"}, p.Files)
}

func TestAPrecompiledBodyWithTriggersIsNotShared(t *testing.T) {
	p := load(t, `<Params><Param id="1"><Name>reboot</Name><Type>write</Type></Param></Params>
		<QActions><QAction id="1" options="precompile" triggers="1">protocol.log("rebooting");</QAction></QActions>`)
	assert.Empty(t, p.Shared)
}

// resave loads the complete protocol with each of its files changed.
func resave(t *testing.T, change func(name, text string) string) (*protocols.Protocol, protocols.Findings) {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range complete(t).Files {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: []byte(change(name, strings.ReplaceAll(string(data), "\r\n", "\n")))}
	}
	return withHTTP().LoadFS(files, "complete/protocol.xml")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := complete(t)
	for name, saved := range map[string]struct {
		encoding          encoding.Encoding
		declared, lineEnd string
		warnings          int
	}{
		"BOM and CRLF":          {unicode.UTF8BOM, "utf-8", "\r\n", 0},
		"CR":                    {unicode.UTF8, "UTF8", "\r", 0},
		"UTF-16":                {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "utf-16", "\r\n", 0},
		"UTF-16 that says not":  {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "utf-8", "\n", 0},
		"UTF-8 that says 16":    {unicode.UTF8, "utf-16", "\n", 0},
		"declared Latin-1":      {charmap.Windows1252, "ISO-8859-1", "\n", 1}, // a script cannot declare it
		"Latin-1 that says not": {charmap.Windows1252, "utf-8", "\n", 2},
	} {
		t.Run(name, func(t *testing.T) {
			p, findings := resave(t, func(_, text string) string {
				text, err := saved.encoding.NewEncoder().String(strings.NewReplacer("utf-8", saved.declared, "\n", saved.lineEnd).Replace(text))
				require.NoError(t, err)
				return text
			})
			require.Len(t, findings, saved.warnings)
			assert.Equal(t, "Émetteur", p.Name)
			assert.Equal(t, want.Shared, p.Shared)
			assert.Equal(t, want.QActions[1].Includes, p.QActions[1].Includes)
		})
	}
}

func TestTheDigestFollowsEveryFile(t *testing.T) {
	want := complete(t)
	same, _ := resave(t, func(_, text string) string { return text })
	assert.Equal(t, want.Digest, same.Digest)
	for _, changed := range want.Files {
		p, _ := resave(t, func(name, text string) string {
			if name == changed {
				return text + "\n"
			}
			return text
		})
		assert.NotEqual(t, want.Digest, p.Digest, changed)
	}
}

func TestALinkCannotLeadOutOfTheFolder(t *testing.T) {
	outside, dir := filepath.Join(t.TempDir(), "other.js"), t.TempDir()
	file := filepath.Join(dir, "protocol.xml")
	require.NoError(t, os.WriteFile(outside, []byte("const a = 1;"), 0o600))
	require.NoError(t, os.WriteFile(file, []byte(`<Protocol><Name>a</Name><QActions><QAction id="1" options="precompile"/></QActions></Protocol>`), 0o600))
	if err := os.Symlink(outside, filepath.Join(dir, "QAction_1.js")); err != nil {
		t.Skip("this system makes no links:", err)
	}
	p, findings := withHTTP().Load(file)
	assert.Nil(t, p)
	assert.Equal(t, []string{"script-file"}, codes(findings))
}
