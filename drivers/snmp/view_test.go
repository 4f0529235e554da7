package snmp_test

import (
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols/value"
)

func TestTheStreamShowsBindingsAndNoSecret(t *testing.T) {
	const password = `<Measurement><Type options="password">string</Type></Measurement>`
	markup := twoScalars + read(3, "pin", password, oid("1.3.0")) + write(4, "pin", snmpSet, oid("1.3.0", "<Type>octetstring</Type>")) + polled(together, 1, 2, 3)
	values := []pdu.Binding{twoValues[0], binding("1.2.0", pdu.Octets("\x00reader-4711")), binding("1.3.0", pdu.Octets("oldpin"))}
	user := client.User{Name: "ops", Auth: "MD5", AuthPassword: "reader-4711", Priv: "DES", PrivPassword: "priv-secret"}
	for _, settings := range []snmp.Settings{
		{Community: "reader-4711", WriteCommunity: "wr1te"},
		{Version: "3", User: user.Name, Auth: user.Auth, AuthPassword: user.AuthPassword, Priv: user.Priv, PrivPassword: user.PrivPassword},
	} {
		setup{markup: markup, values: values, settings: settings, agent: agent.Options{Users: []client.User{user}}}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.set("pin", value.Text("newpin"))
			var lines []string
			for _, e := range r.element.Stream().Events(0, 0) {
				if e.Type != stream.Request && e.Type != stream.Response {
					continue
				}
				line := strings.TrimSpace(e.Method + " " + e.URL + e.StatusLine)
				for _, b := range e.Bindings {
					line += " " + b.Name + "=" + b.Value
				}
				lines = append(lines, line)
				shown, err := json.Marshal(e)
				require.NoError(t, err)
				for _, secret := range []string{"reader-4711", "wr1te", "priv-secret", "oldpin", "newpin"} {
					assert.NotContains(t, string(shown), secret)
					assert.NotContains(t, strings.ToLower(e.Hex), hex.EncodeToString([]byte(secret)))
				}
				assert.NotEmpty(t, e.Hex)
			}
			assert.Subset(t, lines, []string{
				"Get snmp://127.0.0.1:161 a= b= pin=", "Response a=215 b=*** pin=***", "Set snmp://127.0.0.1:161 pin=***",
			})
		})
	}
}

func TestTextUnderASecretNameOrBeyondATableIsHidden(t *testing.T) {
	markup := read(1, "trapCommunity", oid("1.0")) + strings.Replace(ports("instance;multipleGetBulk"), polled("", 100), polled("", 1, 100), 1)
	values := append(portRows("1"), binding("1.0", pdu.Octets("named")), binding("3.0", pdu.Octets("beyond")))
	setup{markup: markup, values: values}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		shown, err := json.Marshal(r.element.Stream().Events(0, 0))
		require.NoError(t, err)
		assert.Contains(t, string(shown), `"value":"p1"`)
		assert.NotContains(t, string(shown), "named")
		assert.NotContains(t, string(shown), "beyond")
	})
}
