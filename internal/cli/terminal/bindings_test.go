package terminal

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine/stream"
)

func snmpExchange() []stream.Event {
	return []stream.Event{
		{Seq: 1, Type: stream.Request, Method: "Get", URL: "snmp://a:161", Bindings: []stream.Binding{{OID: "1.3.5.0", Type: "Null"}, {OID: "1.3.6.0", Type: "Null"}}},
		{Seq: 2, Parent: 1, Type: stream.Response, StatusLine: "Response", Hex: "301b6972", Bindings: []stream.Binding{
			{OID: "1.3.5.0", Name: "name", Type: "OctetString", Value: "ird\x1b"}, {OID: "1.3.6.0", Type: "noSuchObject"},
		}},
	}
}

func TestBindingsAndBytesArePrinted(t *testing.T) {
	brief := printed(t, Options{}, "", snmpExchange())
	assert.Contains(t, brief, "request Get snmp://a:161 1.3.5.0 and 1 more\n")
	assert.Contains(t, brief, "response 1.3.5.0 (name) = OctetString ird")
	detailed := printed(t, Options{Details: true}, "", snmpExchange())
	assert.Contains(t, detailed, "1.3.6.0 = noSuchObject\n")
	assert.Regexp(t, `00000000  30 1b 69 72 +\|0\.ir\|`, detailed)
	assert.NotContains(t, detailed, "\x1b")
}

func TestASearchCoversBindingsAndBytes(t *testing.T) {
	response := &snmpExchange()[1]
	for text, found := range map[string]bool{"1.3.6.0": true, "IRD": true, "(name)": true, "nosuchobject": true, "1B 69": true, "1.3.7": false} {
		assert.Equal(t, found, Filter{Text: text}.Match(response), text)
	}
}
