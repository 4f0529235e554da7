//go:build unix

package librarytest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests cause each built-in protocol's alarms on the real server.

// connect sends text on a connection that stays open until the test ends.
func connect(t *testing.T, network, address, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() }) // a test may have closed it
	_, _ = io.WriteString(conn, text)      // a full server hangs up
	return conn
}

func TestHAProxyAlarms(t *testing.T) {
	t.Parallel()
	s := runServer(t, "haproxy", "haproxy", "-db", "-f", "alarms.cfg")
	e := start(t, builtIn(t, "haproxy"), s.address())
	e.awaitAlarm("serverStatus db/s1 major")
	e.awaitAlarm("backendStatus db critical")
	e.awaitAlarm("serverStatus leaving/s1 warning")

	request := func() { connect(t, "tcp", fmt.Sprint("127.0.0.1:", s.SidePort), "GET / HTTP/1.1\r\nHost: a\r\n\r\n") }
	for range 10 {
		request()
	}
	e.awaitAlarm("frontendSessionUsage www warning")
	request()
	e.awaitAlarm("frontendSessionUsage www major")
	e.awaitAlarm("backendQueue slow warning")

	command := func(text string) { connect(t, "unix", filepath.Join(s.Dir, "admin.sock"), text+"\n") }
	command("disable frontend www")
	e.awaitAlarm("frontendStatus www warning")
	command("shutdown frontend www")
	e.awaitAlarm("frontendStatus www major")
}

func TestIcecastAlarms(t *testing.T) {
	t.Parallel()
	s := runServer(t, "icecast2", "icecast2", "-c", "fallback.xml")
	e := start(t, builtIn(t, "icecast"), s.address(), admin())
	e.awaitAlarm("sourceCount major")

	broadcast(t, s.address(), "/live")
	stops := []func(){broadcast(t, s.address(), "/plain"), broadcast(t, s.address(), "/small")}
	e.pollUntil(func() bool {
		return len(e.rows("mountStarted")) == 3 && !slices.Contains(e.rows("mountStarted"), "null")
	})
	assert.Empty(t, e.active())
	for _, stop := range stops {
		stop()
	}
	e.awaitAlarm("mountState /plain major")
	e.awaitAlarm("mountState /small major")

	broadcast(t, s.address(), "/small")
	e.set("mountForget", "1", "/plain")
	e.pollUntil(func() bool { return len(e.active()) == 0 })

	connect(t, "tcp", s.address(), sourceRequest("/silent"))
	e.awaitAlarm("sourceBitRateIn /silent major") // which takes the 20 s that the rate is measured over
}

func TestNginxAlarm(t *testing.T) {
	t.Parallel()
	s := runNginx(t)
	e := start(t, builtIn(t, "nginx"), s.address())
	eventually(t, func() bool { // again if a poll has met the full server, as a rate does not reach across a failure
		e.tryPoll()
		var conns []net.Conn
		for err := os.ErrDeadlineExceeded; errors.Is(err, os.ErrDeadlineExceeded); { // until one is dropped
			conn := connect(t, "tcp", s.address(), "GET / HTTP/1.1\r\n")
			require.NoError(t, conn.SetReadDeadline(time.Now().Add(20*time.Millisecond)))
			conns = append(conns, conn)
			_, err = conn.Read(make([]byte, 1))
		}
		for _, conn := range conns {
			require.NoError(t, conn.Close())
		}
		return e.tryPoll() == "" && len(e.active()) > 0
	})
	assert.Regexp(t, `^\[dropRate (minor|major)]$`, e.active())
}

func TestApacheAlarm(t *testing.T) {
	t.Parallel()
	s := runServer(t, "apache2", "apache2", "-d", ".", "-f", "httpd.conf", "-DFOREGROUND")
	e := start(t, builtIn(t, "apache"), s.address(), admin())
	for range 6 { // of its eight workers; the poll takes a seventh
		connect(t, "tcp", s.address(), "GET / HTTP/1.1\r\n")
	}
	e.awaitAlarm("workerUsage warning")
}

func TestTransmissionAlarms(t *testing.T) {
	t.Parallel()
	s := runServer(t, "transmission-daemon", "transmission-daemon", "--foreground", "--config-dir", ".")
	e := start(t, builtIn(t, "transmission"), s.address(), admin())
	e.poll()
	session := ""
	call := func(method string, arguments map[string]any) {
		body, err := json.Marshal(map[string]any{"method": method, "arguments": arguments})
		require.NoError(t, err)
		eventually(t, func() bool {
			request, err := http.NewRequest(http.MethodPost, "http://admin:open-sesame@"+s.address()+"/transmission/rpc", strings.NewReader(string(body)))
			require.NoError(t, err)
			request.Close = true
			request.Header.Set("X-Transmission-Session-Id", session)
			reply, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			defer reply.Body.Close()
			session = reply.Header.Get("X-Transmission-Session-Id")
			return reply.StatusCode == http.StatusOK
		})
	}
	tracker := serve(t, func(w http.ResponseWriter, _ *http.Request, _ string) {
		reply(w, http.StatusOK, "d14:failure reason6:bannede")
	})
	announce := tracker.url + "/announce"
	torrent := fmt.Sprintf("d8:announce%d:%s4:infod6:lengthi5e4:name1:b12:piece lengthi16384e6:pieces20:%s7:privatei1eee", len(announce), announce, strings.Repeat("b", 20))
	call("torrent-add", map[string]any{"metainfo": base64.StdEncoding.EncodeToString([]byte(torrent)), "paused": false})
	e.pollUntil(func() bool {
		return slices.ContainsFunc(e.active(), func(a string) bool { return strings.HasPrefix(a, "torrentError") && strings.HasSuffix(a, "minor") })
	})

	call("session-set", map[string]any{"download-dir": "/proc"}) // a file system without any free space
	e.awaitAlarm("freeSpace major")
}

func TestRedfishAlarms(t *testing.T) {
	const chassis = "/redfish/v1/Chassis/old"
	c, e := pollRedfish(t)
	c.change(func() {
		c.edit(chassis, `"Health": "OK"`, `"Health": "OK", "HealthRollup": "Critical"`)
		c.resources[chassis+"/Thermal"] = json.RawMessage(`{
			"Temperatures": [{"Name": "CPU", "ReadingCelsius": 95, "Status": {"Health": "Critical"}}],
			"Fans": [{"MemberId": "0", "Name": "A"}, {"MemberId": "0", "Name": "B", "Status": {"Health": "Warning"}},
				{"FanName": "C", "CurrentReading": 30, "Units": "Percent"}],
			"Redundancy": [{"Status": {"Health": "Warning"}}]}`)
		c.resources[chassis+"/Power"] = json.RawMessage(`{
			"PowerControl": [{"Status": {"Health": "Warning"}}], "Voltages": [{"Status": {"Health": "Critical"}}],
			"PowerSupplies": [{"Name": "PSU", "Status": {"Health": "Critical"}}, {"Name": "PSU", "Status": {"State": "Absent"}}],
			"Redundancy": [{"Name": "System Board PS Redundancy", "Status": {"State": "Disabled", "Health": "Critical"}}]}`)
	})
	e.poll()
	assert.Equal(t, []string{"A,null,null", "B,null,null", "C,30,Percent"}, e.rows("fanName", "fanReading", "fanUnit"))
	assert.Subset(t, e.active(), []string{
		"chassisHealthRollup " + chassis + " critical", "systemHealthRollup " + systemB + " warning",
		"temperatureHealth " + chassis + "#0 critical", "fanHealth " + chassis + "#1 warning", "fanGroupHealth " + chassis + "#0 warning",
		"consumerHealth " + chassis + "#0 warning", "voltageHealth " + chassis + "#0 critical",
		"supplyHealth " + chassis + "#0 critical", "supplyState " + chassis + "#1 warning", "supplyGroupHealth " + chassis + "#0 critical",
	})
}
