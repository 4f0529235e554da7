// Package snmptest holds what the tests of the SNMP packages share.
package snmptest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/port"
)

// Example returns an OID under the enterprise number for examples.
func Example(format string, args ...any) pdu.OID {
	return pdu.MustParseOID("1.3.6.1.4.1.32473." + fmt.Sprintf(format, args...))
}

// Community returns v1 or v2c credentials with the community public.
func Community(version pdu.Version) client.Credentials {
	return client.Credentials{Version: version, Community: "public", WriteCommunity: "public"}
}

// Client returns a client for a loopback address. With dial, it gets its sockets from that and opens no real one.
func Client(t testing.TB, address string, dial func() net.Conn, credentials client.Credentials) *client.Client {
	var options port.Options
	if dial != nil {
		options.Dial = func(context.Context, string, string) (net.Conn, error) { return dial(), nil }
	}
	registry := port.NewRegistry(options)
	t.Cleanup(registry.Close)
	parsed, err := port.ParseSocketAddress(address, "udp", client.DefaultPort)
	require.NoError(t, err)
	handle, err := registry.Open(port.Settings{Name: "test"}, parsed)
	require.NoError(t, err)
	t.Cleanup(handle.Close)
	c, err := client.New(handle, credentials)
	require.NoError(t, err)
	return c
}

// Command returns a command of Net-SNMP that reads no configuration or MIB of this machine. Outside CI it skips the test
// if the program is missing.
func Command(t testing.TB, program string, args ...string) *exec.Cmd {
	path, err := exec.LookPath(program)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + program)
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("%s is not installed: apt-get install snmpd snmp", program)
	}
	require.NoError(t, err, "apt-get install snmpd snmp")
	command := exec.Command(path, args...)
	folder := t.TempDir()
	command.Env = append(os.Environ(), "MIBS=", "SNMPCONFPATH="+folder, "SNMP_PERSISTENT_DIR="+folder)
	return command
}

// FreeAddress returns a UDP address on loopback that was free a moment ago.
func FreeAddress(t testing.TB) string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer socket.Close()
	return socket.LocalAddr().String()
}

// Snmpd runs Net-SNMP's agent until stop is called or the test ends. The community public may read and write.
func Snmpd(t testing.TB, address string, config ...string) (stop func()) {
	file := filepath.Join(t.TempDir(), "agent.conf")
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(append(config, "rwcommunity public 127.0.0.1\n"), "\n")), 0o600))
	// Without -I -smux it also listens on a TCP port of every address.
	command := Command(t, "snmpd", "-f", "-C", "-c", file, "-I", "-smux", "-Lf", os.DevNull, "udp:"+address)
	require.NoError(t, command.Start())
	stop = func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	}
	t.Cleanup(stop)
	options := &client.Options{Timeout: 100 * time.Millisecond, Retries: 60}
	_, err := Client(t, address, nil, Community(pdu.V2c)).Do(t.Context(), options, pdu.PDU{Kind: pdu.Get, Bindings: pdu.Names(pdu.SysUpTime)})
	require.NoError(t, err, "snmpd did not start")
	return stop
}

// Users returns a v3 user for each security level, and for each pair of methods.
func Users() []client.User {
	users := []client.User{{Name: "plain"}}
	for _, auth := range []string{"MD5", "SHA", "SHA-224", "SHA-256", "SHA-384", "SHA-512"} {
		signed := client.User{Name: auth, Auth: auth, AuthPassword: "auth-secret"}
		users = append(users, signed)
		for _, priv := range []string{"DES", "AES", "AES-192", "AES-256", "AES-192-C", "AES-256-C"} {
			u := signed
			u.Name, u.Priv, u.PrivPassword = auth+"+"+priv, priv, "priv-secret"
			users = append(users, u)
		}
	}
	return users
}
