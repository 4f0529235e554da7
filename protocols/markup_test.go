package protocols_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
	"github.com/pollux-engine/pollux/protocols/value"
)

func loadWith(sections string, drivers ...protocols.Markup) (*protocols.Protocol, protocols.Findings) {
	file := "<Protocol><Name>a</Name>" + sections + "</Protocol>"
	return protocols.Language{Drivers: drivers}.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(file)}}, "p.xml")
}

const (
	oneParam    = `<Params><Param id="1"><Name>a</Name><Type>read</Type></Param></Params>`
	oneQuestion = `<Toy><Question id="1" pid="1">A?</Question></Toy>`
	oneSession  = `<HTTP><Session id="1"><Connection><Request url="http://cloud.example/"/></Connection></Session></HTTP>`
)

func TestTwoDriversShareAProtocol(t *testing.T) {
	p, findings := loadWith(`<Type advanced="HTTP:Web">Toy</Type>`+oneParam+oneQuestion+oneSession+`<Groups>
		<Group id="1"><Content><Question next="5">1</Question></Content></Group>
		<Group id="2" connection="1"><Content><Session>1</Session></Content></Group></Groups>`, meter{}, http.Markup{}, toy{})
	require.NotNil(t, p, "%v", findings)
	assert.Equal(t, []protocols.Markup{toy{}, http.Markup{}}, p.Drivers, "only those that it uses")
	assert.Equal(t, []protocols.Connection{{Type: "toy"}, {Type: "http", Driver: 1, Name: "Web"}}, p.Connections)
	assert.False(t, p.NeedsDrivers)
	require.Len(t, p.Exchanges, 2)
	for i, want := range []string{"session 1", "question 1"} {
		op, x := p.Operations[i], p.Exchanges[i]
		assert.Equal(t, []any{want, i, 1 - i, i}, []any{op.String(), op.Index, op.Driver, x.Number})
		assert.Same(t, op, x.Operation)
	}
}

func TestMarkupWithoutItsDriverIsRefused(t *testing.T) {
	both, onlyToy := []protocols.Markup{http.Markup{}, toy{}}, []protocols.Markup{toy{}}
	for _, c := range []struct {
		drivers           []protocols.Markup
		sections, finding string
	}{
		{both, `<Type>snmp</Type>`, `does not run <Type> "snmp"; write http or toy, or virtual for`},
		{both, `<Type advanced="serial">toy</Type>`, `connection of type "serial"; remove it, or write http or toy [`},
		{both, `<Pairs><Pair/></Pairs>`, `remove it, or use an HTTP session: devices are reached over HTTP or TOY only`},
		{onlyToy, `<Type>http</Type>`, `does not run <Type> "http"; write toy, or virtual for`},
		{onlyToy, `<Type>toy</Type>` + oneSession, `does not run <HTTP>; remove it: devices are reached over TOY only`},
		{onlyToy, ``, `<Protocol> has no <Type>; add it: toy, or virtual for`},
		{both, oneParam + oneQuestion + `<Groups><Group id="-1"><Content><Question>1</Question></Content></Group></Groups>`,
			`group -1 cannot run question 1, since connection 0 is of type http`},
	} {
		p, findings := loadWith(c.sections, c.drivers...)
		assert.Nil(t, p)
		require.Len(t, findings, 1, c.sections)
		assert.Contains(t, findings[0].String(), c.finding)
	}
}

func TestTheXSDHasTheMarkupOfItsDrivers(t *testing.T) {
	xsd := string(protocols.Language{Drivers: []protocols.Markup{toy{}}}.XSD(""))
	assert.Contains(t, xsd, `<xs:element name="Question">`)
	assert.Contains(t, xsd, `<xs:enumeration value="toy"/>`)
	assert.NotContains(t, xsd, `name="Session"`)
}

func TestWithoutDriversAProtocolCanBeInspected(t *testing.T) {
	p, findings := protocols.Load("testdata/complete/protocol.xml")
	require.Empty(t, findings)
	assert.True(t, p.NeedsDrivers)
	assert.Empty(t, p.Operations)
	assert.Equal(t, []any{"http", -1, 8080}, []any{p.Connections[0].Type, p.Connections[0].Driver, p.Connections[0].Port})
	assert.Len(t, p.Params, len(complete(t).Params))
}

func TestWithoutDriversOnlyAProtocolWithoutTrafficIsComplete(t *testing.T) {
	const fixed = `<Params><Param id="1"><Name>a</Name><Type>fixed</Type></Param></Params>`
	for sections, needsDrivers := range map[string]bool{
		`<Type>virtual</Type>`:                      false,
		`<Type advanced="http">virtual</Type>`:      true,
		`<Type>virtual</Type>` + oneSession + fixed: true, // a request may use the parameter, so it is not reported as unused
		``: true,
	} {
		p, findings := loadWith(sections)
		require.Empty(t, findings, sections)
		assert.Equal(t, needsDrivers, p.NeedsDrivers, sections)
	}
	_, findings := loadWith(`<Type>virtual</Type>` + fixed)
	assert.Equal(t, []string{"unused"}, codes(findings))
}

// meter is markup in the style of SNMP: a parameter's own tag says where it is read, so operations have no tags.
// It takes over words that the shared table reserves or refuses.
type meter struct{}

func (meter) Syntax() schema.Syntax {
	return schema.Syntax{Types: []string{"meter"}, Tags: []schema.Entries{
		schema.In("Params/Param", schema.Leaf("Register", schema.Text(), "its name", schema.Attr("rate", schema.Boolean(), ""))),
		schema.GroupItem("Param", "a parameter to read"),
		schema.In("Actions/Action", schema.Leaf("Type", schema.OneOf("set"), "")),
		schema.In("Triggers/Trigger", schema.Leaf("Time", schema.OneOf("succeeded"), "")),
	}}
}

func (meter) Load(b *protocols.Builder) {
	for p, tag := range b.Params.All() {
		b.NameField(tag.Child("Register").Value(), p)
		if tag.Child("Register").Attr("rate").IsTrue() {
			b.MakeRate(p)
		}
	}
	item := func(kind string, tag *protocols.Node) protocols.GroupItem {
		op := b.AddOperation(kind, tag)
		return protocols.GroupItem{Operation: op, Exchanges: []*protocols.Exchange{b.AddExchange(op, tag)}}
	}
	b.GroupItem("Param", func(_ *protocols.Group, tag *protocols.Node) protocols.GroupItem { return item("get", tag) })
	b.TriggerTime(b.Groups.Event("succeeded", func(g *protocols.Group) *[]*protocols.Trigger { return &g.After }))
	b.ActionType("set", func(a *protocols.Action, tag *protocols.Node) {
		set := item("set", tag)
		set.Exchanges[0].Inputs = a.Params
		group := &protocols.Group{Item: protocols.Item{Index: len(b.Protocol.Groups)}, Items: []protocols.GroupItem{set}}
		b.Protocol.Groups = append(b.Protocol.Groups, group)
		a.Type, a.Params, a.Groups = protocols.ExecuteNext, nil, []*protocols.Group{group}
	})
}

func TestADriverExtendsParametersGroupsTriggersAndActions(t *testing.T) {
	p, findings := loadWith(`<Type>meter</Type><Params>
		<Param id="1"><Name>bits</Name><Type>read</Type>`+double("<Sequence>factor:8</Sequence>")+`<Register rate="true">octets</Register></Param>
		<Param id="2"><Name>a</Name><Type>read</Type><Register>password</Register></Param>
		<Param id="3"><Name>b</Name><Type>read</Type><Register>simPin</Register></Param></Params>
		<Groups><Group id="-1"><Type>poll</Type><Content><Param>1</Param></Content></Group></Groups>
		<Triggers><Trigger id="1"><On id="-1">group</On><Time>succeeded</Time><Content><Id>7</Id></Content></Trigger></Triggers>
		<Actions><Action id="7"><On id="2">parameter</On><Type>set</Type></Action></Actions>`, http.Markup{}, meter{})
	require.Empty(t, findings)

	assert.Empty(t, p.ParamByID(1).Sequence)
	assert.Equal(t, value.Int(16), p.ParamByID(1).Rate.Apply(value.Int(2)))
	assert.Equal(t, "get", p.Groups[0].Items[0].Operation.Kind)
	assert.Equal(t, p.Triggers, p.Groups[0].After)
	assert.Equal(t, p.Groups[1:], p.Actions[0].Groups)
	assert.Equal(t, "set 7", p.Exchanges[1].Operation.String())
	assert.Equal(t, p.Params[1:2], p.Exchanges[1].Inputs)

	assert.Equal(t, []bool{true, false}, []bool{p.ParamByID(2).Secret, p.ParamByID(3).Secret})
	p.AddSecretNames(protocols.SecretNames{"pin"})
	assert.True(t, p.ParamByID(3).Secret)
}
