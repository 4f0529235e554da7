package protocols_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
		p, findings := loadBytes(fmt.Appendf(nil, `<Protocol><Name>a</Name><Params>
			<Param id="1"><Name>cursor</Name><Type>read</Type></Param>
			<Param id="2"><Name>offset</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param></Params>
			<HTTP><Session id="1" %s><Connection id="1"><Request %s</Request></Connection></Session></HTTP>
			<Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
			<Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers></Protocol>`, c.session, c.request))
		if c.finding == "" {
			require.Empty(t, findings, c.request)
			assert.True(t, p.Sessions[0].ByCursor)
			assert.Same(t, p.ParamByID(1), p.Sessions[0].NextPage)
		} else {
			require.Len(t, findings, 1, c.finding)
			assert.Regexp(t, c.finding, findings[0].String())
			assert.Nil(t, p)
		}
	}
}
