package api_test

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// serveAgent returns the address of an agent that has only a name.
func serveAgent(t *testing.T, o agent.Options) string {
	a, err := agent.New(agent.NewView(pdu.Binding{Name: pdu.MustParseOID("1.3.6.1.2.1.1.5.0"), Value: pdu.Octets("ird-1")}), o)
	require.NoError(t, err)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, a.Serve(socket)) })
	t.Cleanup(func() {
		assert.NoError(t, socket.Close())
		serving.Wait()
	})
	return socket.LocalAddr().String()
}

// agentSettings returns an element of agent.xml, with more members.
func agentSettings(address, more string) string {
	return fmt.Sprintf(`{"name": "e", "protocol": "agent.xml", "address": %q, %s}`, address, more)
}

const agentProtocolInUse = `elements: [{name: unused, protocol: agent.xml, address: 127.0.0.1, state: stopped}]`

func TestSNMPSettingsAreUsedAndNeverShown(t *testing.T) {
	user := client.User{Name: "ops", Auth: "SHA-256", AuthPassword: "leak-auth", Priv: "AES", PrivPassword: "leak-priv"}
	address := serveAgent(t, agent.Options{Communities: []string{"leak1"}, Users: []client.User{user}})
	r := newRig(t, agentProtocolInUse)
	v2 := agentSettings(address, `"snmp": {"version": "2c", "community": "leak1", "write_community": "leak2"}`)
	v3 := agentSettings(address, `"snmp": {"version": 3, "user": "ops", "auth": "SHA-256", "auth_password": "leak-auth", "priv": "AES", "priv_password": "leak-priv"}`)
	shown := r.expect(http.StatusOK, "POST /elements/test", v3).text
	assert.Contains(t, shown, "ird-1")
	shown += r.expect(http.StatusCreated, "POST /elements", v2).text

	for version, settings := range map[string]string{"v2c": v2, "v3": v3} {
		shown += r.expect(http.StatusOK, "PUT /elements/e", settings).text
		redacted := r.get("/elements/e/settings").text
		r.expect(http.StatusOK, "PUT /elements/e", redacted)
		r.restart()
		r.poll("e")
		exchange := r.get("/elements/e/stream/" + r.get("/elements/e/parameters/name").Get("seq").Raw)
		assert.Equal(t, version, exchange.Get(`items.#(type=="response").headers.version`).String())
		assert.Equal(t, "ird-1", exchange.Get(`items.#(type=="response").bindings.0.value`).String())
		assert.Empty(t, r.get("/elements/e/stream/har").Get("log.entries").Array())
		shown += redacted + r.get("/elements/e/stream").text
	}

	refusal := r.expect(http.StatusUnprocessableEntity, "PUT /elements/e", agentSettings(address, `"snmp": {"version": 3, "user": "ops", "auth": "SHA-3", "auth_password": "leak3"}`))
	assert.Equal(t, "body.snmp.auth", refusal.Get("errors.0.location").String())
	shown += refusal.text + r.expect(http.StatusUnprocessableEntity, "PUT /elements/e", agentSettings(address, `"snmp": {"community": ["leak4"]}`)).text
	assert.NotRegexp(t, "leak|6c65616b", shown+r.get("/audit").text)
	require.NoError(t, filepath.WalkDir(filepath.Join(r.dir, "data"), func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		assert.NotContains(t, string(content), "leak", path)
		return err
	}))
}

func TestAJobWithItsOwnCredentialsDoesNotUseTheElementsCommunity(t *testing.T) {
	r := newRig(t, agentProtocolInUse)
	r.expect(http.StatusCreated, "POST /elements", agentSettings(serveAgent(t, agent.Options{}), `"credentials": "caller"`))
	job := r.call("POST /elements/e/groups/poll/run", `{"username": "ann", "password": "any", "sync": true}`)
	assert.Contains(t, job.text, "cannot send SNMP")
}
