package snmp

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// DefaultCommunity applies when neither the element nor the protocol gives one.
const DefaultCommunity = "public"

// Settings are an element's SNMP settings, for engine.Settings.Drivers. The zero value uses the protocol's version and
// the default community.
type Settings struct {
	// Connection, if above 0, is the only connection that these settings are for. They replace the element's there.
	Connection int

	Version string // 1, 2c or 3; it overrides the protocol's

	Community                     string
	WriteCommunity, TrapCommunity string // Community by default

	User               string
	Auth, AuthPassword string // MD5, SHA-1, SHA-224, SHA-256, SHA-384 or SHA-512
	Priv, PrivPassword string // DES, AES-128, AES-192, AES-256, AES-192-C or AES-256-C
	Context            string
}

// Secrets implements [driver.Settings].
func (s Settings) Secrets() []string {
	return []string{s.Community, s.WriteCommunity, s.TrapCommunity, s.AuthPassword, s.PrivPassword}
}

var versions = map[string]pdu.Version{"1": pdu.V1, "2": pdu.V2c, "2c": pdu.V2c, "3": pdu.V3}

// version returns the version to speak, given the protocol's. It reports false if the setting is not a version.
func (s Settings) version(ofProtocol pdu.Version) (pdu.Version, bool) {
	if s.Version == "" {
		return ofProtocol, true
	}
	version, ok := versions[strings.TrimPrefix(strings.ToLower(s.Version), "v")]
	return version, ok
}

func (s Settings) user() client.User {
	return client.User{Name: s.User, Auth: s.Auth, AuthPassword: s.AuthPassword, Priv: s.Priv, PrivPassword: s.PrivPassword}
}

// Check reports what is wrong with the settings whatever the protocol is.
func (s Settings) Check() error {
	version, ok := s.version(pdu.V2c)
	if !ok {
		return fmt.Errorf("snmp: version cannot be %.20q; write 1, 2c or 3", s.Version)
	}
	if version == pdu.V3 || s.user() != (client.User{}) {
		if err := s.user().Check(); err != nil {
			return fmt.Errorf("snmp: %w", err)
		}
	}
	return nil
}

// Credentials returns what a client needs to ask an agent without a protocol. The settings' own version wins.
func (s Settings) Credentials(version pdu.Version) (client.Credentials, error) {
	return s.credentials(&connectionSpec{version: version})
}

// credentials applies the defaults of one of the protocol's connections.
func (s Settings) credentials(spec *connectionSpec) (client.Credentials, error) {
	version, _ := s.version(spec.version)
	switch {
	case version == pdu.V3 && s.User == "":
		return client.Credentials{}, errors.New("snmp: the protocol uses SNMPv3, which needs a user; give one, or another version")
	case version == pdu.V3:
		return client.Credentials{Version: version, User: s.user(), Context: s.Context}, nil
	}
	community := cmp.Or(s.Community, spec.community, DefaultCommunity)
	return client.Credentials{
		Version: version, Community: community, WriteCommunity: cmp.Or(s.WriteCommunity, s.Community, spec.writeCommunity, community),
	}, nil
}

// settingsOf returns a connection's own SNMP settings, or else the element's.
func settingsOf(all []driver.Settings, connection int) (found Settings) {
	for _, settings := range all {
		s, isOurs := settings.(Settings)
		if pointer, ok := settings.(*Settings); ok {
			s, isOurs = *pointer, true
		}
		switch {
		case isOurs && s.Connection == connection:
			return s
		case isOurs && s.Connection == 0:
			found = s
		}
	}
	return found
}
