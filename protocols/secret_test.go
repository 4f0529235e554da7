package protocols_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/protocols"
)

func TestSecretName(t *testing.T) {
	for _, name := range []string{"X-Auth-Token", "api_key", "X-API-Key", "clientSecret", "PASSWORD", "pass", "Proxy-Authorization", "Set-Cookie",
		"pw", "adminPw", "PW2", "wifi_psk", "wpa2PSKKey", "ssid_8_psk", "snmp.community", "rocommunity",
		"stream_key", "bissOddKey", "X-Encryption-Key", "SESSIONKEY", "license_key2", "token_type_secret",
	} {
		assert.True(t, protocols.SecretName(name), name)
	}
	for _, name := range []string{"key", "keyframe", "bypass", "passband", "author", "WWW-Authenticate", "",
		"txPwr", "qpsk", "QPSK", "8psk", "mod8PSK", "8-PSK", "16apsk", "pwm", "stream_keyframe", "key_stream", "token_type", "tokenType",
	} {
		assert.False(t, protocols.SecretName(name), name)
	}
}

func TestAddedSecretNamesMatchWholeWords(t *testing.T) {
	names := protocols.SecretNames{"PIN", "cw_key"}
	for _, name := range []string{"pin", "simPin", "X-PIN-2", "cwKey", "cwkey", "even.CW_KEY", "password"} {
		assert.True(t, names.Has(name), name)
	}
	for _, name := range []string{"ping", "spin", "cw", "key", ""} {
		assert.False(t, names.Has(name), name)
	}
}

func TestMeasureName(t *testing.T) {
	for _, name := range []string{"tokens_per_second", "token_count", "passwordExpiryDays", "X-Token-TTL", "TOKENS_TOTAL", "tokensPerSec"} {
		assert.True(t, protocols.MeasureName(name), name)
	}
	for _, name := range []string{"password_account", "password_second", "token_counter", "token_id", "count_token", "TOKENCOUNT", "tokens"} {
		assert.False(t, protocols.MeasureName(name), name)
	}
}

func TestWhatMakesAParameterSecret(t *testing.T) {
	request := func(content string) string {
		return `<HTTP><Session id="1"><Connection>` + content + `</Connection></Session></HTTP>`
	}
	const numeric = `<Interprete><Type>double</Type></Interprete>`
	header := request(`<Request><Headers><Header key="Authorization" pid="3"/></Headers></Request>`)
	for _, c := range []struct {
		tags, sections string
		want           bool
	}{
		{tags: `<Measurement><Type options="Password">string</Type></Measurement>`, want: true},
		{tags: `<Extract from="3" json="data.access_token"/>`, want: true},
		{tags: `<Extract from="3" json="token.expires"/>`},
		{sections: `<HTTP><Session id="1" loginMethod="credentials" password="2"/></HTTP>`, want: true},
		{sections: request(`<Request url="/?a=1&amp;apikey={id:1}"/>`), want: true},
		{sections: request(`<Request url="/token/list?key={id:1}"/>`)},
		{sections: request(`<Request><Parameters><Parameter key="client_secret" pid="1"/></Parameters></Request>`), want: true},
		{sections: request(`<Request><Data escape="json">{"Password": "{id:1}"}</Data></Request>`), want: true},
		{sections: request(`<Request><Data escape="json">{"password": "{id:3}", "user": "{id:1}"}</Data></Request>`)},
		{sections: request(`<Request><Data escape="xml"><![CDATA[<w:Password type="text">{id:1}</w:Password>]]></Data></Request>`), want: true},
		{sections: request(`<Request/><Response><Headers><Header key="Set-Cookie" pid="1"/></Headers></Response>`), want: true},
		{sections: request(`<Request url="/?password_expiry_days={id:1}"/>`), want: true},
		{tags: numeric, sections: request(`<Request url="/?password_expiry_days={id:1}"/>`)},
		{tags: numeric, sections: request(`<Request url="/?password={id:1}"/>`), want: true},
		{sections: header},
		{sections: header + `<Actions><Action id="1"><On id="3">parameter</On><Type id="1">append</Type></Action></Actions>`, want: true},
	} {
		p := load(t, `<Params><Param id="1"><Name>a</Name><Type>read</Type>`+c.tags+`</Param>
			<Param id="2"><Name>a</Name><Type>write</Type></Param><Param id="3"><Name>b</Name><Type>read</Type></Param></Params>`+c.sections)
		assert.Equal(t, []bool{c.want, c.want}, []bool{p.ParamByID(1).Secret, p.ParamByID(2).Secret}, c.tags+c.sections)
	}
	assert.True(t, param(t, "password", "").Secret)
}
