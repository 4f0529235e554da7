package config

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/protocols"
)

// SNMP holds an element's version of SNMP and its credentials.
type SNMP struct {
	Version        SNMPVersion `json:"version,omitempty"`
	Community      string      `json:"community,omitempty"`
	WriteCommunity string      `json:"write_community,omitempty"`
	TrapCommunity  string      `json:"trap_community,omitempty"`
	User           string      `json:"user,omitempty"`
	Auth           string      `json:"auth,omitempty"`
	AuthPassword   string      `json:"auth_password,omitempty"`
	Priv           string      `json:"priv,omitempty"`
	PrivPassword   string      `json:"priv_password,omitempty"`
	Context        string      `json:"context,omitempty"`
}

// SNMPVersion is 1, 2c or 3. In JSON it is a number or a text.
type SNMPVersion string

// UnmarshalJSON implements json.Unmarshaler.
func (v *SNMPVersion) UnmarshalJSON(text []byte) error {
	if _, err := strconv.Atoi(string(text)); err == nil {
		*v = SNMPVersion(text)
		return nil
	}
	return json.Unmarshal(text, (*string)(v))
}

// MarshalJSON implements json.Marshaler.
func (v SNMPVersion) MarshalJSON() ([]byte, error) {
	if number, err := strconv.Atoi(string(v)); err == nil {
		return json.Marshal(number)
	}
	return json.Marshal(string(v))
}

// ForDriver returns the settings as the driver takes them. s may be nil.
func (s *SNMP) ForDriver() snmp.Settings {
	if s == nil {
		return snmp.Settings{}
	}
	return snmp.Settings{
		Version: string(s.Version), Community: s.Community, WriteCommunity: s.WriteCommunity, TrapCommunity: s.TrapCommunity,
		User: s.User, Auth: s.Auth, AuthPassword: s.AuthPassword, Priv: s.Priv, PrivPassword: s.PrivPassword, Context: s.Context,
	}
}

func (e *Element) driverSettings() []driver.Settings {
	if e.SNMP == nil || *e.SNMP == (SNMP{}) {
		return nil
	}
	return []driver.Settings{e.SNMP.ForDriver()}
}

// secrets returns the communities and the passwords, by key.
func (s *SNMP) secrets() map[string]*string {
	return map[string]*string{
		"community": &s.Community, "write_community": &s.WriteCommunity, "trap_community": &s.TrapCommunity,
		"auth_password": &s.AuthPassword, "priv_password": &s.PrivPassword,
	}
}

// anonymous returns the settings without any credentials. s may be nil.
func (s *SNMP) anonymous() *SNMP {
	if s == nil {
		return nil
	}
	return &SNMP{Version: s.Version, Context: s.Context}
}

// withDefaults returns a copy of s in which defaults fills each key that is not written. Both may be nil.
func (s *SNMP) withDefaults(defaults *SNMP, written func(key string) bool) *SNMP {
	if s == nil || defaults == nil {
		return s
	}
	merged := *s
	for field, own := range reflect.ValueOf(&merged).Elem().Fields() {
		if own.IsZero() && !written("snmp."+keyOf(field)) {
			own.Set(reflect.ValueOf(*defaults).FieldByIndex(field.Index))
		}
	}
	return &merged
}

// checkSNMP gives the driver one part of the settings after another, so that each problem is reported at its own key.
// p is nil if the protocol did not load.
func checkSNMP(e *Element, p *protocols.Protocol) (problems Problems) {
	const userRemedy = `write it like {user: ops, auth: SHA-256, auth_password: "${A}", priv: AES, priv_password: "${P}"}`
	s := e.SNMP.ForDriver()
	check := func(path string, err error, remedy string) {
		if err == nil || len(problems) > 0 {
			return
		}
		message, ownRemedy, found := strings.Cut(err.Error(), "; ")
		if found {
			remedy = ownRemedy
		}
		problems.add(path, message, remedy)
	}
	check("snmp.version", snmp.Settings{Version: s.Version, User: "any"}.Check(), "write 1, 2c or 3")
	check("snmp.auth", snmp.Settings{User: "any", Auth: s.Auth, AuthPassword: s.AuthPassword}.Check(), userRemedy)
	check("snmp.priv", snmp.Settings{User: "any", Auth: s.Auth, AuthPassword: s.AuthPassword, Priv: s.Priv, PrivPassword: s.PrivPassword}.Check(), userRemedy)
	if p != nil && snmp.UsedBy(p) {
		check("snmp.user", new(snmp.Driver).Check(&driver.Config{Protocol: p, Settings: []driver.Settings{s}}), userRemedy)
	}
	return problems
}

// usesDefaultCommunity reports whether s leaves both the version and the community to a protocol of v1 or v2c.
func (s *SNMP) usesDefaultCommunity(p *protocols.Protocol) bool {
	has := func(types ...string) bool {
		return slices.ContainsFunc(p.Connections, func(c protocols.Connection) bool { return slices.Contains(types, c.Type) })
	}
	return p != nil && s.Version == "" && s.Community == "" && has("snmp", "snmpv2") && !has("snmpv3")
}
