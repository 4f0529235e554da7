package mibprotocol

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/reader"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
	"github.com/pollux-engine/pollux/port"
)

// agentWith answers with the lines of a .snmprec file, whose OIDs start below acme.
func agentWith(t *testing.T, version pdu.Version, lines ...string) reader.Exchange {
	t.Helper()
	bindings, err := recording.Read("lines", strings.NewReader(acme+"."+strings.Join(lines, "\n"+acme+".")))
	require.NoError(t, err)
	a, err := agent.New(agent.NewView(bindings...), agent.Options{})
	require.NoError(t, err)
	return func(request pdu.PDU) (pdu.PDU, error) {
		reply, answered := a.Respond(version, request)
		require.True(t, answered)
		return reply, nil
	}
}

func generateFrom(t *testing.T, m *mib.MIB, exchange reader.Exchange, version pdu.Version, secrets ...string) *Result {
	t.Helper()
	d, err := ReadDevice(m, exchange, version)
	require.NoError(t, err)
	r, err := Generate(m, Options{Device: d, Secrets: secrets})
	require.NoError(t, err)
	return r
}

func tableText(name, number, index string, columns ...string) string {
	text := name + "Table OBJECT-TYPE SYNTAX SEQUENCE OF Row ACCESS not-accessible ::= { acme " + number + " }\n" +
		name + "Entry OBJECT-TYPE SYNTAX Row ACCESS not-accessible INDEX { " + index + " } ::= { " + name + "Table 1 }\n"
	for i, column := range columns {
		text += column + " OBJECT-TYPE SYNTAX DisplayString ACCESS read-only ::= { " + name + "Entry " + string(rune('1'+i)) + " }\n"
	}
	return text
}

func TestOnlyWhatTheDeviceHas(t *testing.T) {
	for _, version := range []pdu.Version{pdu.V1, pdu.V2c} {
		r := generateFrom(t, amplifier(t), agentWith(t, version, "1.1.0|4|A1", "1.2.1|4|no scalar", "1.20.0|4|not in the MIB", "2.5.1.3.1|2|1"), version)
		assert.Equal(t, []string{
			"ampModel", "ampAction", "ampPortTable", "ampPortIndex", "ampPortState",
			"ampPeerTable", "ampPeerInstance", "ampPeerIfIndex", "ampPeerType", "ampPeerAddress", "ampPeerUser", "ampPeerStatus", "ampPeerStatus",
			"ampPeerAddRow", "ampPeerDeleteRow", "ampPortFailed", "ampPortOk", "ampPortEvent", "ampLogin",
		}, decode(t, r).names())
		assert.Equal(t, acme+".1.1.0|4|A1\n"+acme+".2.5.1.3.1|2|1\n", string(r.Recording))
		assert.Equal(t, []string{
			"The device lacks 12 objects of the MIB.", "Kept, although without rows now: ampPeerTable.",
			"Left out, as without rows: ampStatsTable. If the device fills one later, run init again then, or without --from.",
		}, r.Notes)
	}
}

func TestATableWithoutRows(t *testing.T) {
	m := loadBody(t, "level OBJECT-TYPE SYNTAX Gauge ACCESS read-only ::= { acme 1 1 1 }\n"+
		tableText("alarm", "1 2 1", "alarmText", "alarmText")+tableText("card", "1 3", "cardName", "cardName", "cardKind")+
		tableText("otherModelAlarm", "2 2 1", "otherText", "otherText"))
	withNoSuchInstance := func(below string) reader.Exchange {
		exchange := agentWith(t, pdu.V2c, "1.1.1.0|66|5")
		return func(request pdu.PDU) (pdu.PDU, error) {
			reply, err := exchange(request)
			var changed []byte
			for b := range reply.Bindings.All() {
				if _, inside := b.Name.Under(pdu.MustParseOID(acme + below)); inside && b.Type == pdu.NoSuchObject {
					b.Type = pdu.NoSuchInstance
				}
				changed = b.Append(changed)
			}
			reply.Bindings = pdu.List(changed)
			return reply, err
		}
	}
	nearby := []string{"level", "alarmTable", "alarmInstance", "alarmText"}
	assert.Equal(t, nearby, decode(t, generateFrom(t, m, withNoSuchInstance(""), pdu.V2c)).names(), "an agent that says so of any OID")
	assert.Equal(t, append(nearby, "cardTable", "cardInstance", "cardName"), decode(t, generateFrom(t, m, withNoSuchInstance(".1.3.1.1"), pdu.V2c)).names())
}

func TestAnObjectThatFailsIsLeftOutAndSilenceEndsTheReading(t *testing.T) {
	exchange := agentWith(t, pdu.V2c, "1.1.0|4|A1", "1.2.0|4|roof", "2.5.1.2.1|4|left", "2.5.1.3.1|2|1")
	failing := func(failure error) reader.Exchange {
		return func(request pdu.PDU) (pdu.PDU, error) {
			for b := range request.Bindings.All() {
				if name := b.Name.String(); name == acme+".1.2.0" || name == acme+".2.5.1.3" {
					return request.Reply(pdu.GenErr, 0, request.Bindings), failure
				}
			}
			return exchange(request)
		}
	}
	r := generateFrom(t, amplifier(t), failing(nil), pdu.V2c)
	assert.Equal(t, acme+".1.1.0|4|A1\n"+acme+".2.5.1.2.1|4|left\n", string(r.Recording))
	assert.Subset(t, r.Notes, []string{
		"ampSite is left out: the agent answered genErr for " + acme + ".1.2.0.", "ampPortState is left out: the agent answered genErr for " + acme + ".2.5.1.3.",
	})

	silence := &port.Error{Cause: port.Timeout, Message: "no reply"}
	_, err := ReadDevice(amplifier(t), failing(silence), pdu.V2c)
	assert.ErrorIs(t, err, silence)
}

func TestTheRecordingHasNoSecret(t *testing.T) {
	var body string
	for i, name := range []string{"webPassword", "wepKey", "copy", "banner", "short", "tokenRingName"} {
		body += name + " OBJECT-TYPE SYNTAX DisplayString ACCESS read-only ::= { acme 1 " + string(rune('1'+i)) + " }\n"
	}
	m := loadBody(t, body+"panelPasscode OBJECT-TYPE SYNTAX INTEGER ACCESS read-only ::= { acme 1 7 }\n"+
		tableText("target", "2", "targetCommunity", "targetCommunity", "targetHost")+tableText("view", "3", "viewOwner", "viewOwner", "viewSecurityName"))
	r := generateFrom(t, m, agentWith(t, pdu.V2c, "1.1.0|4|hidden-web", "1.2.0|4x|00ff", "1.3.0|4|hidden-web", "1.4.0|4|use hidden-read!", "1.5.0|4|rw",
		"1.6.0|4|ring", "1.7.0|2|4711", "2.1.2.1.120|4|nms", "3.1.1.1.97|4|a", "3.1.2.1.97|4|hidden-trap",
		"3.1.1.11.104.105.100.100.101.110.45.114.101.97.100|4|b"), pdu.V2c, "hidden-read", "rw", "")
	assert.Equal(t, []string{"1.1.0|4|***", "1.2.0|4|***", "1.3.0|4|***", "1.4.0|4|use ***!", "1.5.0|4|***", "1.6.0|4|ring", "1.7.0|2|0", "3.1.1.1.97|4|a", "3.1.2.1.97|4|***", ""},
		strings.Split(strings.ReplaceAll(string(r.Recording), acme+".", ""), "\n"))
}
