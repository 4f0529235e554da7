package usm

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/gosnmp/gosnmp"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// Why a message cannot be opened.
var (
	ErrDigest     = errors.New("wrong digest")
	ErrDecryption = errors.New("decryption error")
	ErrMalformed  = errors.New("not an SNMP message")
)

// Keys are a user's keys for one engine. They may be used from several goroutines.
type Keys struct {
	security *gosnmp.UsmSecurityParameters // never changed: gosnmp works on copies
}

// ValidEngineID reports whether keys can be made for id. RFC 3411 wants 5 to 32 bytes, but not every agent obeys.
func ValidEngineID(id string) bool { return id != "" && len(id) <= 64 }

// Localize derives a checked user's keys for an engine.
func (u User) Localize(engineID string) (*Keys, error) {
	auth, priv := authMethods[methodKey(u.Auth)], privMethods[methodKey(u.Priv)]
	security := &gosnmp.UsmSecurityParameters{
		AuthoritativeEngineID: strings.Clone(engineID), UserName: u.Name,
		AuthenticationProtocol: auth, AuthenticationPassphrase: u.AuthPassword,
		PrivacyProtocol: priv.protocol, PrivacyPassphrase: u.PrivPassword,
	}
	// gosnmp extends an AES key even when the digest is long enough, and hashes a megabyte for each engine to do so.
	// The key that it makes for DES is the digest without an extension.
	if u.Priv != "" && priv.keySize <= auth.HashType().Size() {
		security.PrivacyProtocol = gosnmp.DES
	}
	if err := security.InitSecurityKeys(); err != nil {
		return nil, fmt.Errorf("cannot derive the keys of user %s: %w", u.Name, err)
	}
	security.PrivacyProtocol, security.PrivacyKey = priv.protocol, security.PrivacyKey[:priv.keySize]
	return &Keys{security}, nil
}

// Unsigned returns keys that serve only for messages without authentication, as in discovery.
func Unsigned(user, engineID string) *Keys {
	return &Keys{&gosnmp.UsmSecurityParameters{AuthoritativeEngineID: engineID, UserName: user}}
}

// EngineID returns the engine that the keys are for.
func (k *Keys) EngineID() string { return k.security.AuthoritativeEngineID }

// Header is what Seal needs beside the keys and the body.
type Header struct {
	ID          int32
	Flags       pdu.Flags
	Boots, Time int32 // of the engine that the keys are for
}

// Seal returns a v3 message, signed and encrypted as its flags say.
func (k *Keys) Seal(h Header, body pdu.Scoped) ([]byte, error) {
	security := k.security.Copy().(*gosnmp.UsmSecurityParameters)
	security.AuthoritativeEngineBoots, security.AuthoritativeEngineTime = uint32(h.Boots), uint32(h.Time)
	if h.Flags&pdu.Encrypted != 0 {
		salt := make([]byte, 8)
		_, _ = rand.Read(salt) // it never fails
		if security.PrivacyProtocol == gosnmp.DES {
			binary.BigEndian.PutUint32(salt, uint32(h.Boots))
		}
		security.PrivacyParameters = salt
	}
	packet := gosnmp.SnmpPacket{
		Version: gosnmp.Version3, MsgID: uint32(h.ID), MsgFlags: gosnmp.SnmpV3MsgFlags(h.Flags),
		SecurityModel: gosnmp.UserSecurityModel, SecurityParameters: security,
		ContextEngineID: body.ContextEngineID, ContextName: body.Context,
		PDUType: gosnmp.PDUType(body.Kind), RequestID: uint32(body.ID),
		Error: gosnmp.SNMPError(body.Status), ErrorIndex: uint8(body.Index),
		NonRepeaters: uint8(body.Status), MaxRepetitions: uint32(body.Index),
	}
	for b := range body.Bindings.All() {
		packet.Variables = append(packet.Variables, variable(b))
	}
	return packet.MarshalMsg()
}

// variable returns b as gosnmp wants it. gosnmp refuses what does not fit its type.
func variable(b pdu.Binding) gosnmp.SnmpPDU {
	v := gosnmp.SnmpPDU{Name: b.Name.String(), Type: gosnmp.Asn1BER(b.Type)}
	switch {
	case b.Type == pdu.Null || b.Type.Absent():
	case b.Type == pdu.Integer:
		if n, ok := b.Int64(); ok {
			v.Value = int(n)
		}
	case b.Type == pdu.Counter64:
		v.Value, _ = b.Uint64()
	case b.Type.Unsigned():
		if n, ok := b.Uint64(); ok && n>>32 == 0 {
			v.Value = uint32(n)
		}
	case b.Type == pdu.ObjectIdentifier:
		v.Value = pdu.OID(b.Data).String()
	default:
		v.Value = []byte(b.Data)
	}
	return v
}

// Open returns the body of a v3 message. If the message is signed it checks the digest, and if it is encrypted it
// decrypts it. The caller must check that the message's security level is high enough.
func (k *Keys) Open(m pdu.Message) (pdu.Scoped, error) {
	plain := m.Body
	if m.Flags&pdu.Authenticated != 0 {
		if m.EngineID != k.EngineID() || m.User != k.security.UserName {
			return pdu.Scoped{}, ErrDigest
		}
		var err error
		plain, err = k.verify(m)
		if err != nil {
			return pdu.Scoped{}, err
		}
	}
	body, ok := pdu.ParseScoped(plain)
	if !ok {
		return pdu.Scoped{}, unreadable(m)
	}
	return body, nil
}

func unreadable(m pdu.Message) error {
	if m.Flags&pdu.Encrypted != 0 {
		return ErrDecryption
	}
	return ErrMalformed
}

// verify checks the digest and returns the plain body, which gosnmp leaves in the place of the encrypted one.
func (k *Keys) verify(m pdu.Message) (plain string, err error) {
	defer func() {
		if recover() != nil { // gosnmp indexes by lengths that the sender chose
			plain, err = "", unreadable(m)
		}
	}()
	decoder := gosnmp.GoSNMP{Version: gosnmp.Version3, MsgFlags: gosnmp.AuthNoPriv, SecurityParameters: k.security}
	work := []byte(m.Raw)
	_, err = decoder.UnmarshalTrap(work, false)
	switch {
	case err == nil || strings.HasPrefix(err.Error(), gosnmpBadPDU):
		return string(work[len(work)-len(m.Body):]), nil
	case strings.Contains(err.Error(), gosnmpBadDigest) || strings.Contains(err.Error(), gosnmpBadDigestSize):
		return "", ErrDigest
	}
	return "", unreadable(m)
}

// gosnmp's errors differ only in their text. The tests fail if that changes.
const (
	// The message is authentic and decrypted, but gosnmp dislikes a value in it, such as an IpAddress of 8 bytes.
	// One such value must not cost the others.
	gosnmpBadPDU        = "error in unmarshalResponse"
	gosnmpBadDigest     = "not authentic"
	gosnmpBadDigestSize = "msgAuthenticationParameters length"
)
