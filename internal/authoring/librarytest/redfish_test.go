package librarytest

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
)

const systemB = "/redfish/v1/Systems/b"

func pollRedfish(t *testing.T) (*controller, element) {
	t.Helper()
	c := newController(t)
	e := start(t, builtIn(t, "redfish"), c.url, admin())
	e.poll()
	return c, e
}

func TestRedfishWalk(t *testing.T) {
	_, e := pollRedfish(t)
	assert.Equal(t, "Example,null,1.15.0", e.get("vendor", "product", "redfishVersion"))
	assert.Equal(t, []string{"Node a,On,OK,Warning,2,64", "Node b,On,OK,Warning,null,null", "Node c,null,null,null,null,null"},
		e.rows("systemName", "systemPower", "systemHealth", "systemHealthRollup", "systemProcessors", "systemMemory"))
	assert.Equal(t, []string{"Old", "Sled", "New", "Bare"}, e.rows("chassisName"))
	assert.Equal(t, []string{"Inlet,0,45,Enabled", "CPU 2,null,null,Absent", "Disk,38.5,null,Enabled"},
		e.rows("temperatureName", "temperatureReading", "temperatureLimit", "temperatureState"))
	assert.Equal(t, []string{"Front,4200,RPM,OK", "Rear,35,Percent,Critical"}, e.rows("fanName", "fanReading", "fanUnit", "fanHealth"))
	assert.Equal(t, []string{"/redfish/v1/Chassis/old#0,212,null"}, e.rows("consumer", "consumerPower", "consumerLimit"))
	assert.Equal(t, []string{"230,198"}, e.rows("supplyInput", "supplyOutput"))
	assert.Equal(t, []string{"3.31"}, e.rows("voltageReading"))
	assert.Equal(t, []string{"Sled power,80,W,null", "Ambient,21.5,Cel,40", "Humidity,null,%,null", "Feed,229,V,null"},
		e.rows("sensorName", "sensorReading", "sensorUnit", "sensorUpperLimit"))

	events, err := json.Marshal(e.Stream().Events(0, 10_000))
	require.NoError(t, err)
	assert.NotRegexp(t, "open-sesame|session-token", string(events))
}

func TestRedfishWithoutSystems(t *testing.T) {
	c := newController(t)
	c.change(func() { c.edit("/redfish/v1/", `"Systems"`, `"PowerEquipment"`) })
	e := start(t, builtIn(t, "redfish"), c.url, admin())
	e.poll()
	assert.Empty(t, e.rows("system"))
	assert.Len(t, e.rows("sensor"), 4)
}

func TestRedfishRowsGoOnlyAfterACompleteWalk(t *testing.T) {
	c, e := pollRedfish(t)
	c.change(func() {
		c.edit("/redfish/v1/Chassis/new/Sensors", `, {"@odata.id": "/redfish/v1/Chassis/new/Sensors/2"}`, "")
		c.broken = "/redfish/v1/Chassis/new/Sensors?$skip=2"
	})
	assert.Regexp(t, "^status: .*500.*$", e.tryPoll())
	assert.Equal(t, []string{"Sled power", "Ambient", "Humidity", "Feed"}, e.rows("sensorName"))

	c.change(func() { c.broken = "/redfish/v1/Systems?$skip=1" })
	assert.Regexp(t, "^status: .*500.*$", e.tryPoll())
	assert.Equal(t, []string{"Sled power", "Ambient", "Feed"}, e.rows("sensorName"))
	assert.Equal(t, []string{"Node a", "Node b", "Node c"}, e.rows("systemName"))
}

func TestRedfishChassisFailAndLeaveOneByOne(t *testing.T) {
	c, e := pollRedfish(t)
	c.change(func() { c.broken = "/redfish/v1/Chassis/old/Thermal" })
	assert.Regexp(t, "^status: .*500.*$", e.tryPoll())
	assert.Equal(t, []string{"0?", "null?", "38.5"}, e.rows("temperatureReading"))
	assert.Equal(t, []string{"212"}, e.rows("consumerPower"))

	c.change(func() {
		c.broken = ""
		c.edit("/redfish/v1/Chassis", `{"@odata.id": "/redfish/v1/Chassis/sled"}, `, "")
	})
	e.poll()
	assert.Equal(t, []string{"0", "null"}, e.rows("temperatureReading"))
	assert.Equal(t, []string{"Ambient", "Humidity", "Feed"}, e.rows("sensorName"))
}

func TestRedfishLogsInOnceMoreAfterARevokedSession(t *testing.T) {
	c, e := pollRedfish(t)
	e.poll()
	assert.Equal(t, 1, c.count("POST "+sessionsPath))
	c.change(func() { clear(c.sessions) })
	e.poll()
	assert.Equal(t, 2, c.count("POST "+sessionsPath))
}

func TestRedfishSessionSlots(t *testing.T) {
	c, r := newController(t), newRig(t)
	elements := make([]element, sessionSlots+1)
	for i := range elements {
		elements[i] = r.add(builtIn(t, "redfish"), c.url, admin(), func(s *engine.Settings) { s.Name = fmt.Sprint(i) })
	}
	for _, e := range elements[:sessionSlots] {
		e.poll()
	}
	late := elements[sessionSlots]
	assert.Regexp(t, "^status: .*503.*the session limit is reached", late.tryPoll())
	elements[0].Stop()
	late.poll()
	for _, e := range elements {
		e.Stop()
	}
	c.change(func() { assert.Empty(t, c.sessions) })
}

func TestRedfishDoesNotLockTheAccount(t *testing.T) {
	c := newController(t)
	e := start(t, builtIn(t, "redfish"), c.url, account("admin", `"wrong\`))
	for range 2 * lockAfter {
		assert.Regexp(t, "^auth: ", e.tryPoll())
	}
	assert.Equal(t, 1, c.count("POST"))
	start(t, builtIn(t, "redfish"), c.url, admin()).poll()
}

func TestRedfishReset(t *testing.T) {
	for name, test := range map[string]struct {
		fault   func(*controller)
		failure string
	}{
		"plain":             {func(*controller) {}, "^$"},
		"session revoked":   {func(c *controller) { clear(c.sessions) }, "^$"},
		"the reply is lost": {func(c *controller) { c.dropsResets = true }, "^closed: .*not sent again$"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, e := pollRedfish(t)
			c.change(func() { test.fault(c) })
			assert.Regexp(t, test.failure, e.trySet("systemReset", "ForceOff", systemB))
			assert.Equal(t, []string{"On", "Off", "null"}, e.rows("systemPower"))
			c.change(func() { assert.Equal(t, []string{systemB}, c.resets) })
		})
	}
}

func TestRedfishResetsThatFail(t *testing.T) {
	t.Parallel()
	c, e := pollRedfish(t)
	assert.Regexp(t, "^status: .*400.*not supported", e.trySet("systemReset", "PowerCycle", systemB))
	assert.Regexp(t, "^request: .*systemResetLink", e.trySet("systemReset", "ForceOff", "/redfish/v1/Systems/c"))
	assert.Equal(t, []string{"On", "On", "null"}, e.rows("systemPower"))
	assert.Equal(t, 1, c.count("POST /redfish/v1/Systems"))
}
