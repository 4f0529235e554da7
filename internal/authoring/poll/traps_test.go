package poll

import (
	"context"
	"net"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

func TestWatchTakesTraps(t *testing.T) {
	path, out := filepath.Join(t.TempDir(), "traps.xml"), &screen{}
	save(t, path, `<Protocol><Name>Traps</Name><Type>snmpv2</Type><Params><Param id="1"><Name>input</Name><Type>read</Type>
		<SNMP><Enabled>true</Enabled><TrapOID setBindings="1,1">*</TrapOID></SNMP></Param></Params></Protocol>`)
	o := Options{Element: config.Element{Name: "poll", Protocol: path, Address: "127.0.0.1"}, All: true, Traps: "127.0.0.1:0"}
	assert.Equal(t, NotStarted, Run(t.Context(), o, out, out))
	out.await(t, "--traps needs --watch")

	o.Watch = true
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	status := make(chan int, 1)
	go func() { status <- Run(ctx, o, out, out) }()
	out.await(t, "Watching")
	out.mu.Lock()
	address := regexp.MustCompile(`traps on (\S+)`).FindStringSubmatch(out.text.String())[1]
	out.mu.Unlock()
	device, err := net.Dial("udp", address)
	require.NoError(t, err)
	defer device.Close()
	name := pdu.MustParseOID("1.3.6.1.4.1.32473.0.1")
	bindings := pdu.ListOf(pdu.Binding{Name: pdu.SnmpTrapOID, Value: name.Value()}, pdu.Binding{Name: name, Value: pdu.Octets("ASI-2")})
	for _, community := range []string{"public", "guess"} {
		_, err = device.Write(pdu.AppendMessage(nil, pdu.V2c, community, pdu.PDU{Kind: pdu.Trap, Bindings: bindings}))
		require.NoError(t, err)
	}
	out.await(t, "ASI-2")
	out.await(t, "unmatched trap 1.3.6.1.4.1.32473.0.1 from 127.0.0.1: the community")
	cancel()
	assert.Equal(t, Succeeded, <-status)
}
