//go:build unix

package librarytest

import (
	"encoding/hex"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/engine"
)

const (
	ifEntry  = "1.3.6.1.2.1.2.2.1"
	upsMIB   = "1.3.6.1.2.1.33"
	linkDown = "1.3.6.1.6.3.1.1.5.3"
	linkUp   = "1.3.6.1.6.3.1.1.5.4"
)

// snmpd is Net-SNMP's agent, with an engine that has a port for traps.
type snmpd struct {
	*server
	rig   *rig
	traps string
}

func runSnmpd(t *testing.T) snmpd {
	t.Helper()
	// Without -I -smux it also listens on a TCP port of every address.
	s := runServer(t, "snmpd", "snmpd", "-f", "-C", "-c", "snmpd.conf", "-I", "-smux", "-Lo")
	socket, err := trap.Listen("127.0.0.1:0")
	require.NoError(t, err)
	receiver, ended := trap.NewReceiver(trap.Options{}), make(chan error)
	go func() { ended <- receiver.Serve(socket, receiver.Handle) }()
	t.Cleanup(func() {
		require.NoError(t, socket.Close())
		<-ended
		receiver.Close()
	})
	return snmpd{s, newRig(t, receiver), socket.LocalAddr().String()}
}

func (s snmpd) poll(protocol string, settings snmp.Settings) element {
	s.t.Helper()
	e := s.rig.add(builtIn(s.t, protocol), s.address(), func(all *engine.Settings) {
		all.Name, all.Drivers = fmt.Sprint(protocol, settings.Version, len(settings.Community)), []driver.Settings{settings}
	})
	e.poll()
	return e
}

// run runs a client of Net-SNMP that reads no configuration or MIB of this machine, and returns what it prints.
func (s snmpd) run(program string, args ...string) string {
	s.t.Helper()
	command := exec.Command(findProgram(s.t, "snmp", program), append([]string{"-v2c", "-cpublic", "-t60", "-r0"}, args...)...)
	folder := s.t.TempDir()
	command.Env = []string{"MIBS=", "SNMPCONFPATH=" + folder, "SNMP_PERSISTENT_DIR=" + folder}
	var complaints strings.Builder
	command.Stderr = &complaints
	out, err := command.Output()
	require.NoError(s.t, err, complaints.String())
	return strings.TrimSpace(string(out))
}

func (s snmpd) get(oid string) string   { return s.run("snmpget", "-Oqv", s.address(), oid) }
func (s snmpd) setInt(oid, text string) { s.run("snmpset", s.address(), oid, "i", text) }

// inform returns when the element has handled the trap.
func (s snmpd) inform(oid string, bindings ...string) {
	s.run("snmpinform", append([]string{s.traps, "", oid}, bindings...)...)
}

// alarmsAbout leaves out the alarms that the machine which runs the test may really have.
func alarmsAbout(e element, text string) []string {
	return slices.DeleteFunc(e.active(), func(alarm string) bool { return !strings.Contains(alarm, text) })
}

func TestSNMPDeviceAgreesWithSnmptable(t *testing.T) {
	t.Parallel()
	s := runSnmpd(t)
	table := s.run("snmptable", "-m", filepath.Join(s.Dir, "TEST-IF-MIB"), "-CH", "-Ci", "-Cf", "|", "-Ox", "--hexOutputLength=0", s.address(), "ifTable")
	table, _, _ = strings.Cut(table, "TEST-IF-MIB::") // a warning about the columns that the MIB leaves out
	var want []string
	for line := range strings.Lines(strings.NewReplacer(`"`, "", "?", "null").Replace(table)) {
		row := strings.Split(strings.TrimSpace(line), "|")
		require.Len(t, row, 7, table)
		description, err := hex.DecodeString(strings.ReplaceAll(row[1], " ", ""))
		require.NoError(t, err)
		row[1], row[3] = string(description), strings.Join(strings.Fields(row[3]), ".")
		want = append(want, strings.Join(row, ","))
	}
	require.Greater(t, len(want), 1, "the test port, and at least the loopback interface")
	for _, version := range []string{"1", "2c"} {
		e := s.poll("snmp-device", snmp.Settings{Version: version})
		got := e.rows("interfaceIndex", "interfaceDescription", "mtu", "macAddress", "adminState", "operState", "inErrors")
		assert.Equal(t, strings.Join(want, "\n"), strings.ReplaceAll(strings.Join(got, "\n"), `"`, ""))
		assert.Equal(t, strconv.Itoa(len(want)), e.get("interfaceCount"))
		assert.Equal(t, strings.Trim(s.get("1.3.6.1.2.1.1.1.0"), `"`), e.get("systemDescription"))
	}
}

func TestSNMPDeviceHasBitRatesWithAndWithout64BitCounters(t *testing.T) {
	t.Parallel()
	s := runSnmpd(t)
	for settings, has64 := range map[snmp.Settings]bool{{}: true, {Version: "1"}: false, {Community: "no-ifxtable"}: false} {
		e := s.poll("snmp-device", settings)
		var loopback []string
		e.pollUntil(func() bool { // the polls are the traffic, and snmpd reads the counters every few seconds
			rows := e.rows("interfaceName", "inBitRate", "inOctets64")
			loopback = strings.Split(rows[slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, "lo") })], ",")
			rate, err := strconv.ParseFloat(loopback[1], 64)
			return err == nil && rate > 0
		})
		assert.Equal(t, has64, loopback[2] != "null", settings)
	}
}

func TestSNMPDeviceLinkAlarmsAndSets(t *testing.T) {
	t.Parallel()
	s, down := runSnmpd(t), []string{"linkState 9000 major"}
	e := s.poll("snmp-device", snmp.Settings{})
	s.inform(linkDown, ifEntry+".1.9000", "i", "9000", ifEntry+".7.9000", "i", "1", ifEntry+".8.9000", "i", "2")
	assert.Equal(t, down, alarmsAbout(e, "9000"))
	s.inform(linkUp, ifEntry+".1.9000", "i", "9000")
	assert.Empty(t, alarmsAbout(e, "9000"))

	s.setInt(ifEntry+".8.9000", "2")
	e.poll()
	assert.Equal(t, down, alarmsAbout(e, "9000"))
	e.set("adminState", "2", "9000")
	assert.Equal(t, "2", s.get(ifEntry+".7.9000"))
	assert.Empty(t, alarmsAbout(e, "9000"))

	e.set("location", "rack 4")
	assert.Equal(t, []string{`"rack 4"`, "rack 4"}, []string{s.get("1.3.6.1.2.1.1.6.0"), e.get("location")})
}

func TestSNMPHost(t *testing.T) {
	t.Parallel()
	s := runSnmpd(t)
	e := s.poll("snmp-host", snmp.Settings{})
	kibibytes, err := strconv.ParseFloat(s.get("1.3.6.1.2.1.25.2.2.0"), 64)
	require.NoError(t, err)
	assert.InDelta(t, kibibytes/1024, e.number("memorySize"), 1)
	assert.InDelta(t, 50, e.number("memoryUsage"), 49.99)
	assert.Positive(t, e.number("uptime"))
	assert.Contains(t, e.rows("diskName", "diskUsage"), "/test,10")

	s.setInt("1.3.6.1.2.1.25.2.3.1.6.9000", "950")
	e.poll()
	assert.Equal(t, []string{"diskUsage /test critical"}, alarmsAbout(e, "/test"))
}

func TestUPS(t *testing.T) {
	t.Parallel()
	s := runSnmpd(t)
	e := s.poll("ups", snmp.Settings{})
	assert.Equal(t, "3,54.5,null", e.get("outputSource", "batteryVoltage", "charge"))
	assert.Empty(t, e.active())

	s.setInt(upsMIB+".1.4.1.0", "5")
	s.setInt(upsMIB+".1.2.1.0", "3")
	s.setInt(upsMIB+".1.4.4.1.5.1", "96")
	s.inform(upsMIB + ".2.1")
	assert.Empty(t, e.wait())
	assert.Equal(t, []string{"batteryStatus critical", "outputLoad 1 major", "outputSource major"}, e.active())

	e.set("beeper", "3")
	assert.Equal(t, []string{"3", "3"}, []string{s.get(upsMIB + ".1.9.8.0"), e.get("beeper")})
}

func TestAnSNMPCommunityThatSeesTooLittleRaisesAnAlarm(t *testing.T) {
	t.Parallel()
	s := runSnmpd(t)
	for protocol, alarm := range map[string]string{"snmp-device": "interfaceCount warning", "snmp-host": "storageCount major", "ups": "mibState major"} {
		assert.Equal(t, []string{alarm}, s.poll(protocol, snmp.Settings{Community: "system-only"}).active())
	}
}
