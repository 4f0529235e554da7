package usm_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

var (
	ops  = usm.User{Name: "ops", Auth: "sha256", AuthPassword: "auth-secret", Priv: "AES-128", PrivPassword: "priv-secret"}
	body = pdu.Scoped{ContextEngineID: "engine", Context: "a", PDU: pdu.PDU{Kind: pdu.Response, ID: 5, Bindings: pdu.ListOf(
		pdu.Binding{Name: pdu.SysUpTime, Value: pdu.Octets("confidential")},
		pdu.Binding{Name: pdu.SysUpTime, Value: pdu.Value{Type: pdu.IPAddress, Data: "12345678"}}, // gosnmp cannot read this
	)}}
)

func keysOf(t testing.TB, u usm.User) *usm.Keys {
	require.NoError(t, u.Check())
	keys, err := u.Localize("engine")
	require.NoError(t, err)
	return keys
}

func seal(t testing.TB, u usm.User) []byte {
	sealed, err := keysOf(t, u).Seal(usm.Header{ID: 9, Flags: u.Level(), Boots: 1, Time: 2}, body)
	require.NoError(t, err)
	return sealed
}

func open(keys *usm.Keys, sealed []byte) (pdu.Scoped, error) {
	m, ok := pdu.ParseMessage(string(sealed))
	if !ok || m.Version != pdu.V3 || m.Flags&pdu.Authenticated == 0 {
		return pdu.Scoped{}, usm.ErrMalformed
	}
	return keys.Open(m)
}

func TestASealedMessageOpensOnlyWithItsKeys(t *testing.T) {
	sealed := seal(t, ops)
	assert.NotContains(t, string(sealed), "confidential")
	assert.NotEqual(t, sealed, seal(t, ops), "each message has its own salt")
	opened, err := open(keysOf(t, ops), sealed)
	require.NoError(t, err)
	assert.Equal(t, body, opened)

	for i, c := range []struct {
		change func(*usm.User)
		want   error
	}{
		{func(u *usm.User) { u.AuthPassword = "other-secret" }, usm.ErrDigest},
		{func(u *usm.User) { u.Auth = "MD5" }, usm.ErrDigest},
		{func(u *usm.User) { u.Name = "other" }, usm.ErrDigest},
		{func(u *usm.User) { u.PrivPassword = "other-secret" }, usm.ErrDecryption},
		{func(u *usm.User) { u.Priv = "DES" }, usm.ErrDecryption},
		{func(u *usm.User) { u.Priv, u.PrivPassword = "", "" }, usm.ErrDecryption},
	} {
		other := ops
		c.change(&other)
		_, err := open(keysOf(t, other), sealed)
		assert.ErrorIs(t, err, c.want, i)
	}
}

func TestAChangedMessageDoesNotOpen(t *testing.T) {
	for _, u := range []usm.User{ops, {Name: "ops", Auth: "MD5", AuthPassword: "auth-secret"}} {
		keys, sealed := keysOf(t, u), seal(t, u)
		for bit := range 8 * len(sealed) {
			sealed[bit/8] ^= 1 << (bit % 8)
			_, err := open(keys, sealed)
			assert.Error(t, err, bit)
			sealed[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func TestAnIncompleteUserIsRefused(t *testing.T) {
	for u, message := range map[usm.User]string{
		{}: "needs a user",
		{Name: "a", Auth: "SHA-3", AuthPassword: "p"}: "auth must be one of MD5",
		{Name: "a", Auth: "-", AuthPassword: "p"}:     "auth must be one of MD5",
		{Name: "a", Priv: "3DES", PrivPassword: "p"}:  "priv must be one of DES",
		{Name: "a", Auth: "MD5"}:                      "auth and auth_password go together",
		{Name: "a", PrivPassword: "p"}:                "priv and priv_password go together",
		{Name: "a", Priv: "DES", PrivPassword: "p"}:   "priv needs auth",
	} {
		assert.ErrorContains(t, u.Check(), message)
	}
	assert.Equal(t, "ops", fmt.Sprintf("%+v", ops))
}

func FuzzOpen(f *testing.F) {
	des := ops
	des.Priv = "DES"
	keys := []*usm.Keys{keysOf(f, ops), keysOf(f, des)}
	f.Add(seal(f, ops))
	f.Add(seal(f, des))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, k := range keys {
			if opened, err := open(k, data); err == nil {
				assert.Equal(t, body, opened)
			}
		}
	})
}
