package server

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
)

const trapElement = `listen: 127.0.0.1:0
elements: [{name: ird, protocol: traps.xml, address: localhost, snmp: {version: 3, trap_community: trap-secret, user: ops,
  auth: SHA-256, auth_password: auth-secret, priv: AES, priv_password: priv-secret}}]
`

func expectStatus(t *testing.T, s *Server, status int, line string) string {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL()+path, nil)
	require.NoError(t, err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+s.options.Token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, status, response.StatusCode, "%s", body)
	return string(body)
}

func trapAddress(t *testing.T, s *Server) (address string) {
	require.Eventually(t, func() bool {
		address = s.traps.receiver.Addr()
		return address != ""
	}, time.Minute, time.Millisecond)
	return address
}

func TestNetSnmpsTrapsRaiseAlarmsThatAnOperatorClears(t *testing.T) {
	if _, err := exec.LookPath("snmpinform"); err != nil {
		t.Skip("install Debian's snmp")
	}
	const v3 = " -v3 -l authPriv -u ops -a SHA-256 -A auth-secret -x AES -X priv-secret"
	s := newSite(t)
	server := s.start(trapElement + "traps: {listen: 127.0.0.1:0}")
	send := func(options, head, input string) {
		words := strings.Fields(options + " -r 60 " + trapAddress(t, server) + head + " 1.3.6.1.4.1.32473.8.0 i 1 1.3.6.1.4.1.32473.9.0 s " + input)
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Env = append(os.Environ(), "MIBS=", "SNMP_PERSISTENT_DIR="+t.TempDir())
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	const head = " 5 1.3.6.1.4.1.32473.0.1"
	send("snmpinform -v2c -c trap-secret", head, "A")
	send("snmptrap -v1 -c trap-secret", " 1.3.6.1.4.1.32473 127.0.0.1 6 1 5", "B")
	send("snmptrap"+v3, head, "C")
	send("snmptrap -v2c -c public", head, "X")
	send("snmpinform"+v3, head, "D")
	active := gjson.Get(expectStatus(t, server, http.StatusOK, "GET /api/v1/alarms"), "items")
	assert.JSONEq(t, `["input A lost", "input B lost", "input C lost", "input D lost"]`, active.Get("#.value").Raw)

	alarm := "/api/v1/alarms/" + active.Get("3.id").Str
	exchange, traps := expectStatus(t, server, http.StatusOK, "GET "+alarm+"/exchange"), expectStatus(t, server, http.StatusOK, "GET /api/v1/traps")
	assert.Equal(t, "D", gjson.Get(exchange, "items.0.bindings.3.value").Str)
	assert.Contains(t, gjson.Get(traps, "items.0.recent.0").Raw, `"source":"127.0.0.1","oid":"1.3.6.1.4.1.32473.0.1","reason":"the community`)
	assert.Contains(t, expectStatus(t, server, http.StatusOK, "GET /metrics"), `pollux_traps_dropped_total{at="element"} 0`)
	assert.NotContains(t, exchange+traps+s.log(), "-secret")

	expectStatus(t, server, http.StatusOK, "POST "+alarm+"/clear")
	expectStatus(t, server, http.StatusNotFound, "POST "+alarm+"/clear")
	server.alarms.Raise("ird", nil, alarms.Condition{Kind: alarms.OfLimit, Severity: 1})
	expectStatus(t, server, http.StatusConflict, "POST /api/v1/alarms/"+server.alarms.Raised("ird", alarms.OfLimit).ID+"/clear")
	assert.Len(t, slices.Collect(server.alarms.Active(alarms.Filter{Parameter: "inputTrap"}, "")), 3)
}

func TestTheTrapPortFollowsTheConfiguration(t *testing.T) {
	taken, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	s, inUse := newSite(t), trapElement+"traps: {listen: "+taken.LocalAddr().String()+"}"
	require.ErrorContains(t, Run(t.Context(), s.options(inUse)), "traps.listen")

	server := s.start(trapElement)
	reload := func(settings string) error {
		s.configure(settings)
		_, err := server.Reload(t.Context())
		return err
	}
	assert.Nil(t, server.traps.socket, "nothing listens by default")
	require.NoError(t, reload(trapElement+"traps: {listen: 127.0.0.1:0}"))
	require.ErrorIs(t, reload(trapElement+"traps: {listen: 162}"), fleet.ErrBadConfig)
	require.ErrorContains(t, reload(strings.Replace(inUse, "ird", "other", 1)), "traps.listen")
	assert.NotNil(t, server.Fleet().Get("ird"), "nothing has changed")
	address := trapAddress(t, server)

	require.NoError(t, reload(trapElement))
	freed, err := net.ListenPacket("udp", address)
	require.NoError(t, err)
	assert.NoError(t, freed.Close())
}
