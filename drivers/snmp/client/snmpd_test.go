package client_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

var (
	sysContact = pdu.MustParseOID("1.3.6.1.2.1.1.4.0")
	getContact = pdu.PDU{Kind: pdu.Get, Bindings: pdu.Names(sysContact)}
)

func createUser(u client.User) string {
	return fmt.Sprintf("createUser %s %s %s %s %s\nrwuser %[1]s noauth", u.Name, u.Auth, u.AuthPassword, u.Priv, u.PrivPassword)
}

func setAndGet(t *testing.T, c *client.Client, text string) {
	want, options := pdu.ListOf(pdu.Binding{Name: sysContact, Value: pdu.Octets(text)}), &client.Options{Timeout: 20 * time.Second}
	for _, request := range []pdu.PDU{{Kind: pdu.Set, Bindings: want}, getContact} {
		reply, err := c.Do(t.Context(), options, request)
		require.NoError(t, err, text)
		assert.Equal(t, []any{pdu.NoError, want.Slice()}, []any{reply.Status, reply.Bindings.Slice()})
	}
}

func TestSnmpdIsReadAndSetInEveryVersionAndMethod(t *testing.T) {
	address := snmptest.FreeAddress(t)
	var config []string
	for _, u := range snmptest.Users() {
		config = append(config, createUser(u))
	}
	snmptest.Snmpd(t, address, config...)
	for _, version := range []pdu.Version{pdu.V1, pdu.V2c} {
		setAndGet(t, snmptest.Client(t, address, nil, snmptest.Community(version)), version.String())
	}
	for _, u := range snmptest.Users() {
		setAndGet(t, snmptest.Client(t, address, nil, client.Credentials{Version: pdu.V3, User: u}), u.Name)
	}
}

func TestSnmpdIsFollowedAcrossRestartsAndANewEngineID(t *testing.T) {
	address := snmptest.FreeAddress(t)
	c := snmptest.Client(t, address, nil, v3)
	for _, engine := range []string{"first", "first", "second"} {
		stop := snmptest.Snmpd(t, address, "engineID "+engine, createUser(ops))
		setAndGet(t, c, engine)
		stop()
	}
}

func TestSnmpdsRefusalsAreNamed(t *testing.T) {
	address := snmptest.FreeAddress(t)
	snmptest.Snmpd(t, address, createUser(ops))
	for want, user := range wrongUsers {
		c := snmptest.Client(t, address, nil, client.Credentials{Version: pdu.V3, User: user})
		require.EventuallyWithT(t, func(collect *assert.CollectT) { // on a busy machine, a short timeout may pass by itself
			_, err := c.Do(t.Context(), &client.Options{Timeout: 300 * time.Millisecond}, getContact)
			assert.True(collect, client.HasCause(err, client.Auth), "%v", err)
			assert.ErrorContains(collect, err, want)
		}, 30*time.Second, time.Millisecond)
	}
}
