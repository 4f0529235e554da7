// Package usm is SNMPv3's user-based security model (RFC 3414). gosnmp derives the keys, signs, verifies, encrypts and
// decrypts; this package adds what gosnmp keeps inside its own sockets and loops.
package usm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gosnmp/gosnmp"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

const maxUserName = 32

// User is a v3 user. Without Auth its messages are not signed, and without Priv they are not encrypted.
type User struct {
	Name               string
	Auth, AuthPassword string
	Priv, PrivPassword string
}

// AuthMethods lists the values of User.Auth. Letter case and hyphens do not matter, and SHA means SHA-1.
const AuthMethods = "MD5, SHA-1, SHA-224, SHA-256, SHA-384, SHA-512"

// PrivMethods lists the values of User.Priv. AES means AES-128. A final C selects the key extension that Cisco uses
// (Reeder's) in place of Net-SNMP's (Blumenthal's).
const PrivMethods = "DES, AES-128, AES-192, AES-256, AES-192-C, AES-256-C"

var authMethods = map[string]gosnmp.SnmpV3AuthProtocol{
	"": gosnmp.NoAuth, "MD5": gosnmp.MD5, "SHA": gosnmp.SHA, "SHA1": gosnmp.SHA, "SHA224": gosnmp.SHA224,
	"SHA256": gosnmp.SHA256, "SHA384": gosnmp.SHA384, "SHA512": gosnmp.SHA512,
}

type privMethod struct {
	protocol gosnmp.SnmpV3PrivProtocol
	keySize  int
}

var privMethods = map[string]privMethod{
	"": {gosnmp.NoPriv, 0}, "DES": {gosnmp.DES, 16}, "AES": {gosnmp.AES, 16}, "AES128": {gosnmp.AES, 16},
	"AES192": {gosnmp.AES192, 24}, "AES256": {gosnmp.AES256, 32},
	"AES192C": {gosnmp.AES192C, 24}, "AES256C": {gosnmp.AES256C, 32},
}

func methodKey(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "")) }

// Check says what is wrong with u, in the words of the configuration file.
func (u User) Check() error {
	_, knownAuth := authMethods[methodKey(u.Auth)]
	_, knownPriv := privMethods[methodKey(u.Priv)]
	switch {
	case u.Name == "":
		return errors.New("SNMPv3 needs a user")
	case len(u.Name) > maxUserName:
		return fmt.Errorf("user is longer than %d bytes", maxUserName)
	case !knownAuth || u.Auth != "" && methodKey(u.Auth) == "":
		return errors.New("auth must be one of " + AuthMethods)
	case !knownPriv || u.Priv != "" && methodKey(u.Priv) == "":
		return errors.New("priv must be one of " + PrivMethods)
	case (u.Auth == "") != (u.AuthPassword == ""):
		return errors.New("auth and auth_password go together: give both or neither")
	case (u.Priv == "") != (u.PrivPassword == ""):
		return errors.New("priv and priv_password go together: give both or neither")
	case u.Priv != "" && u.Auth == "":
		return errors.New("priv needs auth")
	}
	return nil
}

// Level returns the security level of u's messages.
func (u User) Level() pdu.Flags {
	switch {
	case u.Priv != "":
		return pdu.Authenticated | pdu.Encrypted
	case u.Auth != "":
		return pdu.Authenticated
	}
	return 0
}

// String returns the name, so that printing a User shows no password.
func (u User) String() string { return u.Name }
