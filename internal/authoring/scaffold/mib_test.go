package scaffold

import (
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

const amplifierMIB = "../mibprotocol/testdata/ACME-AMP-MIB.mib"

// amplifierWalk has a long table and a short one, but no ampSupply.
func amplifierWalk() string {
	lines := []string{
		"1.1.0|4|A-100", "1.2.0|4|hidden-community", "1.4.0|4x|07ea03010c1e0000", "1.6.0|4|hidden-web", "1.8.0|4x|8040", "2.1.0|2|-25",
		"3.1.4.7.1.4.192.0.2.9.97.110.110|2|1",
	}
	for port := 1; port <= 20; port++ {
		lines = append(lines, fmt.Sprintf("2.5.1.2.%d|4|out %[1]d", port), fmt.Sprintf("2.6.1.1.%d|70|%[1]d000", port))
	}
	return "1.3.6.1.4.1.32473." + strings.Join(lines, "\n1.3.6.1.4.1.32473.")
}

// serveAmplifier returns the URL of an agent on loopback that answers in the given versions.
func serveAmplifier(t *testing.T, answers func(pdu.Version) bool) string {
	bindings, err := recording.Read("walk", strings.NewReader(amplifierWalk()))
	require.NoError(t, err)
	a, err := agent.New(agent.NewView(bindings...), agent.Options{
		Communities: []string{"hidden-community"},
		Users:       []client.User{{Name: "ops", Auth: "SHA-256", AuthPassword: "hidden-community", Priv: "AES", PrivPassword: "hidden-priv"}},
	})
	require.NoError(t, err)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	go func() {
		for buffer := make([]byte, 1<<16); ; {
			n, from, err := socket.ReadFrom(buffer)
			if err != nil {
				return
			}
			if message, ok := pdu.ParseMessage(string(buffer[:n])); ok && answers(message.Version) {
				if reply := a.Answer(string(buffer[:n])); reply != nil {
					_, _ = socket.WriteTo(reply, from) // the test sees a reply that did not arrive
				}
			}
		}
	}()
	return "snmp://" + socket.LocalAddr().String()
}

func anyVersion(pdu.Version) bool { return true }

func amplifierOptions(t *testing.T, from string, settings config.SNMP) Options {
	o := Options{Folder: filepath.Join(t.TempDir(), "amp"), MIBs: []string{amplifierMIB}, From: from}
	o.Device.SNMP, o.Device.Timeout = &settings, config.Duration(time.Minute)
	return o
}

func TestFromAnAgentComeItsObjectsARecordingAndATest(t *testing.T) {
	address := serveAmplifier(t, anyVersion)
	for kind, settings := range map[string]config.SNMP{
		"snmpv2": {Community: "hidden-community"},
		"snmpv3": {Version: "3", User: "ops", Auth: "SHA-256", AuthPassword: "hidden-community", Priv: "AES", PrivPassword: "hidden-priv"},
	} {
		var out strings.Builder
		o := amplifierOptions(t, address, settings)
		require.NoError(t, Run(t.Context(), o, &out))
		requireWorking(t, o.Folder)
		files := contents(t, o.Folder)
		assert.NotContains(t, fmt.Sprint(files, out.String()), "hidden-")
		assert.Contains(t, files["protocol.xml"], "<Type>"+kind+"</Type>")
		assert.NotContains(t, files["protocol.xml"], "ampSupply")
		for _, expected := range []string{
			"ampGain: -2.5", "ampFaultsText: Over Temp, Fan", "2026-03-01 12:30:00", `"ampPortName[20]": out 20`, `"ampPortInOctets[1]": 1000`,
			"ampPeerIfIndex: 7, ampPeerType: 1, ampPeerAddress: 192.0.2.9, ampPeerUser: ann",
		} {
			assert.Contains(t, files[testFile], expected)
		}
		assert.NotContains(t, files[testFile], "errors")
		assert.Contains(t, out.String(), "protocol.xml "+address+"\n  pollux test ")
	}
}

func TestAnAgentThatIgnoresV2cGetsAProtocolForV1(t *testing.T) {
	o := amplifierOptions(t, serveAmplifier(t, func(v pdu.Version) bool { return v == pdu.V1 }), config.SNMP{Community: "hidden-community"})
	o.Device.Timeout = config.Duration(2 * time.Second)
	require.NoError(t, Run(t.Context(), o, io.Discard))
	assert.Contains(t, contents(t, o.Folder)["protocol.xml"], "<Type>snmp</Type>")
}

func TestFromASavedWalk(t *testing.T) {
	o := amplifierOptions(t, save(t, "walk", `.1.3.6.1.4.1.32473.1.1.0 = STRING: "A-100"`), config.SNMP{})
	require.NoError(t, Run(t.Context(), o, io.Discard))
	requireWorking(t, o.Folder)
	assert.Contains(t, contents(t, o.Folder)[testFile], "ampModel: A-100")
}

func TestAMissingImportCostsOnlyItsObjectsAndIsNamed(t *testing.T) {
	file := save(t, "a.mib", `A DEFINITIONS ::= BEGIN IMPORTS Level FROM ACME-TC;
		level OBJECT-TYPE SYNTAX Level ACCESS read-only ::= { enterprises 32473 1 }
		fans OBJECT-TYPE SYNTAX Gauge ACCESS read-only ::= { enterprises 32473 2 } END`)
	generate := func(path ...string) (string, bool) {
		var out strings.Builder
		o := Options{Folder: t.TempDir(), MIBs: []string{file}, MIBPath: path}
		require.NoError(t, Run(t.Context(), o, &out))
		p, findings := engine.Load(filepath.Join(o.Folder, "protocol.xml"))
		require.Empty(t, findings)
		assert.Equal(t, "snmp", p.Connections[0].Type)
		assert.NotNil(t, p.FindParam("fans"))
		return out.String(), p.FindParam("level") != nil
	}
	out, hasLevel := generate()
	assert.Contains(t, out, "a.mib:1: the imported module ACME-TC was not found (give its folder with --mib-path); left out: level\n")
	assert.False(t, hasLevel)
	_, hasLevel = generate(filepath.Dir(save(t, "types", "ACME-TC DEFINITIONS ::= BEGIN Level ::= INTEGER END")))
	assert.True(t, hasLevel)
}

func TestMistakesWithAMIBWriteNothing(t *testing.T) {
	address := serveAmplifier(t, anyVersion)
	for want, change := range map[string]func(*Options){
		"give that with --mib":      func(o *Options) { o.MIBs = nil },
		"is a MIB; give it with":    func(o *Options) { o.MIBs, o.From = nil, amplifierMIB },
		"give the device's MIB too": func(o *Options) { o.MIBs, o.From = nil, save(t, "walk", "1.3.6.1.2.1.1.5.0|4|other") },
		"is not a MIB":              func(o *Options) { o.MIBs = []string{"mib.go"} },
		"do not go with --mib":      func(o *Options) { o.Verb = "POST" },
		"takes snmp://HOST":         func(o *Options) { o.From = "missing" },
		"version cannot be":         func(o *Options) { o.Device.SNMP.Version = "4" },
		"has none of the":           func(o *Options) { o.From = save(t, "walk", "1.3.6.1.2.1.1.5.0|4|other") },
		"POLLUX_COMMUNITY":          func(o *Options) { o.Device.Timeout = config.Duration(50 * time.Millisecond) },
		"nobody":                    func(o *Options) { o.Device.SNMP = &config.SNMP{Version: "3", User: "nobody"} },
	} {
		o := amplifierOptions(t, address, config.SNMP{})
		change(&o)
		assert.ErrorContains(t, Run(t.Context(), o, io.Discard), want)
		assert.NoDirExists(t, o.Folder)
	}
}

func TestAlarmTrapsThatNothingClearsAreCounted(t *testing.T) {
	file := save(t, "a.mib", `A DEFINITIONS ::= BEGIN acme OBJECT IDENTIFIER ::= { enterprises 32473 }
		fanFailed TRAP-TYPE ENTERPRISE acme ::= 1
		fanOk TRAP-TYPE ENTERPRISE acme ::= 2
		mainsLost TRAP-TYPE ENTERPRISE acme ::= 3
		powerRestored TRAP-TYPE ENTERPRISE acme ::= 4 END`)
	var out strings.Builder
	require.NoError(t, Run(t.Context(), Options{Folder: t.TempDir(), MIBs: []string{file}}, &out))
	assert.Contains(t, out.String(), "No clearing trap was found for 1 alarm trap.")
}
