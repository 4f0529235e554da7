package http

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

func language() protocols.Language { return protocols.Language{Drivers: []protocols.Markup{Markup{}}} }

func loadXML(xml string) (*protocols.Protocol, protocols.Findings) {
	return language().LoadFS(fstest.MapFS{"protocol.xml": {Data: []byte(xml)}}, "protocol.xml")
}

type valuesByID map[int]value.Value

func (v valuesByID) Value(p *protocols.Param) value.Value { return v[p.ID] }

func TestSessions(t *testing.T) {
	p, findings := language().Load("../../protocols/testdata/complete/protocol.xml")
	require.Empty(t, findings)
	s, login := sessionOf(p.Operations[0]), sessionOf(p.Operations[1])
	assert.Same(t, login.Operation, s.Login)
	assert.Same(t, p.Operations[2], login.Logout)
	assert.Equal(t, Statuses{{401, 401}}, s.LoginOn)
	assert.Equal(t, []bool{true, false}, []bool{s.KeepAlive, login.KeepAlive})
	assert.Equal(t, protocols.Template{{Text: "admin"}}, login.Username)
	assert.Equal(t, protocols.Template{{Param: p.ParamByID(3)}}, login.Password)
	assert.Equal(t, []bool{true, false, true}, []bool{s.CustomRedirect, s.IsLogin, login.IsLogin})
	assert.Equal(t, []*protocols.Param{p.ParamByID(3)}, login.Credentials)
	assert.Equal(t, []string{"http://login.example", "https://cloud.example:8443"}, p.Hosts)

	first, second := exchangeOf(s.Exchanges[0]), exchangeOf(s.Exchanges[1])
	assert.Equal(t, []time.Duration{2 * time.Second, 50 * time.Millisecond}, []time.Duration{first.Timeout, second.Timeout})
	assert.Equal(t, []bool{false, true}, []bool{first.IgnoreTimeout, second.IgnoreTimeout})
	assert.Equal(t, Statuses{{404, 404}, {500, 599}}, first.Expected)
	assert.Equal(t, Response{Status: p.ParamByID(2), Content: p.ParamByID(1)}, first.Response)

	r, now := first.Request, valuesByID{3: value.Text("t"), 102: value.Text("x"), 151: value.Int(5)}
	assert.Equal(t, []string{"POST", "GET"}, []string{r.Verb, second.Request.Verb})
	assert.Equal(t, "/ports/X?a={b}", r.URL.Render(now, strings.ToUpper))
	assert.Equal(t, "text/xml, */*", r.Headers[0].Value.Render(now, nil))
	assert.Equal(t, "Bearer t", r.Headers[1].Value.Render(now, nil))
	assert.Equal(t, `{"label": "5"}`, r.Data.Render(now, nil))
	assert.Equal(t, new(true), r.Resend)
	assert.Nil(t, second.Request.Data)
}

func TestACursorMustBeTextThatTheLastRequestSends(t *testing.T) {
	for _, c := range []struct{ session, request, finding string }{
		{`nextCursor="1"`, `url="/?after={id:1}">`, ""},
		{`nextCursor="1"`, `url="/"><Headers><Header key="After" pid="1"/></Headers>`, ""},
		{`nextCursor="1"`, `url="/"><Parameters><Parameter key="after" pid="1"/></Parameters>`, ""},
		{`nextCursor="1"`, `url="/" verb="POST"><Data escape="json">"{id:1}"</Data>`, ""},
		{`nextCursor="1"`, `url="/?after={id:2}">`, `does not send its cursor, parameter 1 \(cursor\); put {id:1} .*\[bad-request]`},
		{`nextCursor="1"`, `pid="1">`, `does not send its cursor.*\[bad-request]`},
		{`nextCursor="1" nextPage="1"`, `url="/?after={id:1}">`, `both nextPage and nextCursor.*\[bad-request]`},
		{`nextCursor="2"`, `url="/?after={id:2}">`, `which is a number.*\[wrong-parameter]`},
		{`nextCursor="3"`, `url="/">`, `\[unknown-id]`},
	} {
		p, findings := loadXML(fmt.Sprintf(`<Protocol><Name>a</Name><Params>
			<Param id="1"><Name>cursor</Name><Type>read</Type></Param>
			<Param id="2"><Name>offset</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param></Params>
			<HTTP><Session id="1" %s><Connection id="1"><Request %s</Request></Connection></Session></HTTP>
			<Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
			<Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers></Protocol>`, c.session, c.request))
		if c.finding == "" {
			require.Empty(t, findings, c.request)
			assert.True(t, sessionOf(p.Operations[0]).ByCursor)
			assert.Same(t, p.ParamByID(1), p.Operations[0].NextPage)
		} else {
			require.Len(t, findings, 1, c.finding)
			assert.Regexp(t, c.finding, findings[0].String())
			assert.Nil(t, p)
		}
	}
}

func TestWhatTheEngineLearnsOfASession(t *testing.T) {
	p, findings := loadXML(`<Protocol><Name>a</Name><Params>
		<Param id="1"><Name>a</Name><Type>read</Type></Param><Param id="2"><Name>b</Name><Type>read</Type></Param>
		<Param id="3"><Name>c</Name><Type>read</Type></Param></Params>
		<HTTP><Session id="4" name="status" loginMethod="credentials" userName="admin" password="written out"><Connection>
			<Request pid="3"><Headers><Header key="A" pid="1"/></Headers><Data pid="2"/></Request>
			<Response statusCode="2"><Headers><Header key="B" pid="3"/></Headers><Content pid="1"/></Response>
		</Connection></Session></HTTP></Protocol>`)
	require.NotNil(t, p, "%v", findings)
	a, b, c, x := p.Params[0], p.Params[1], p.Params[2], p.Exchanges[0]
	assert.Equal(t, "session 4 (status)", x.Operation.String())
	assert.Equal(t, []*protocols.Param{c, b, a}, x.Inputs)
	assert.Equal(t, []*protocols.Param{b, a, c}, x.Outputs)
	assert.Equal(t, []*protocols.Param{c, a}, []*protocols.Param{x.Target, x.Content})
	assert.Equal(t, []string{"written out"}, p.Secrets)
}
