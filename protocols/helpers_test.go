package protocols_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

func withHTTP() protocols.Language {
	return protocols.Language{Drivers: []protocols.Markup{http.Markup{}}}
}

func loadBytes(data []byte, checks ...protocols.Check) (*protocols.Protocol, protocols.Findings) {
	return withHTTP().LoadFS(fstest.MapFS{"protocol.xml": {Data: data}}, "protocol.xml", checks...)
}

// load returns the protocol with these sections, which must have no error.
func load(t *testing.T, sections string) *protocols.Protocol {
	t.Helper()
	p, findings := loadBytes([]byte("<Protocol><Name>Test</Name>" + sections + "</Protocol>"))
	require.NotNil(t, p, "%v", findings)
	return p
}

// param returns parameter 1, of this type and with these tags. Parameter 2 is there to be referred to.
func param(t *testing.T, kind, tags string) *protocols.Param {
	t.Helper()
	return load(t, `<Params><Param id="1"><Name>a</Name><Type>`+kind+`</Type>`+tags+`</Param>
		<Param id="2"><Name>b</Name><Type>read</Type></Param></Params>`).ParamByID(1)
}

func double(tags string) string { return "<Interprete><Type>double</Type>" + tags + "</Interprete>" }

// values holds parameters' values by id.
type values map[int]value.Value

func (v values) Value(p *protocols.Param) value.Value { return v[p.ID] }
