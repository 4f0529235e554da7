package mask

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func knowing(secrets ...string) *Masker {
	var s Secrets
	s.Learn(secrets...)
	return s.Masker()
}

// marked holds texts in which what must be hidden stands between « and ».
var marked = []string{
	`{"user":"a","password":"«p\"w»","n":1}`,
	"{\"api_key\" :\n \"«x»\"}",
	`{"accessToken":"«abc»` + Cut,
	`{'secret': '«x y»'}`,
	`{"log":"{\"token\":\"«abc»\",\"n\":1}"}`,
	`{"next":"http:\/\/h\/a?token=«a\/b»\u0026page=2"}`,
	`{"msg":"token=«abc»\nnext","n":1}`,
	`{"msg":"Cookie: «a=b; c=d»","n":1}`,
	`[{"name":"password","value":"«x»"}]`,
	`<a><Password>«x &amp; y»</Password><b>1</b></a>`,
	"<ns:token type=\"a\">\n «<![CDATA[a<b]]>»\n</ns:token>",
	`<token>«<id>1</id>»</token>`,
	`<login user="a" password="«,x»" apiKey='«y»'/>`,
	`<password value="«x»"/>`,
	`<item name="password">«x»</item><item key="token" value="«y»"/>`,
	`<a><secret>«abc»` + Cut,
	`<a><secret>«abc»</a>`,
	`<a password="«abc»` + Cut,
	`<r>&lt;password&gt;«x»&lt;/password&gt;</r>`,
	`<r>{&quot;token&quot;:&quot;«x»&quot;}</r>`,
	`user=a&password=«p%26w,x=1»&b=2`,
	`password=«a+b»&user=a`,
	`user%5Bpassword%5D=«x»&b=2`,
	`/login?next=%2Fa%3Ftoken%3D«abc»%26b%3D1&c=2`,
	`<a href="/x?a=1&amp;token=«abc»&amp;b=2">`,
	`GET http://«admin:p@ss»@h/a?api-key=«k»: timeout`,
	`Get "http://h/?token=«k»": closed`,
	"user: a\r\npassword: «correct horse»\r\nport: 80",
	"[a]\npassword = «correct horse»\ntoken=«a b»\nport=80",
	`sent Authorization: «Bearer abc»`,
	`got token: «Bearer abc» from the device`,
	`new token: «ab12» in use`,
	`token=«abc»;user=a`,
	`var token = "«abc»";`,
	"Content-Disposition: form-data; name=\"password\"\r\n\r\n«x y»\r\n--b",
	"user,password,port\r\na,«x»,1\r\nb,\"«y,z»\",2\r\nc,,3",
	"Report,\n\nuser|password\na|«x,y»",
	"sep=;\nuser; password; port\na; \"«y;z»\"; 2",
	"user,level [dBm],password\na,1,«x»",
	`{"Password (admin)":"«x»","token_é":"«y»"}`,
	`<a><token>«<tokenId>1</tokenId><token/><token>x</token><b>y</b>»</token><c>1</c></a>`,

	// Nothing in these is a secret.
	`{"key":"a","keyframe":2,"bypass":"on","hasPassword":true,"token":null,"secret":"","tokens":[]}`,
	`{"label":"Password:","url":"/a?token=","n":1}`,
	`{"name":"password","type":"text"}`,
	`<key>1</key><password/><token></token><secret:a xmlns:b="c">1</secret:a>`,
	`parameter "password": must be text`,
	`session getToken: no reply from /api/token: timeout`,
	`http://h:80/a@b?key=1&token=&c=%zz 12:30:45 a@b.c 100% C:\new <5 & more`,
	"a,b\n1,2",
}

func TestValuesUnderSecretNames(t *testing.T) {
	for _, text := range marked {
		want := regexp.MustCompile("«[^»]*»").ReplaceAllString(text, Hidden)
		assert.Equal(t, want, knowing().Text(unmark(text), Names{}))
		assert.Equal(t, want, knowing().ExceptMeasures(unmark(text), Names{}))
	}
	assert.Equal(t, `{"pwd":"***","token":"***","n":1}`, knowing().Text(`{"pwd":1234,"token":{"a":["}"]},"n":1}`, Names{}))
	assert.Equal(t, "PIN=***&n=1", knowing().Text("PIN=1234&n=1", Names{Exact: []string{"pin"}}))
}

func TestOnlyNumbersThatMeasureSecretsStay(t *testing.T) {
	for _, text := range []string{
		`{"tokens_per_second":41.5,"token_count":"3","passwordExpiryDays":-1,"token":"«123456»"}`,
		`<a token_ttl="60"><TokenCount>0</TokenCount><token>«<token_count>1</token_count>»</token></a>`,
		"id,tokens_total,pwd\na,7,«8»",
		`token_count=«abc»&token_days=«007»&token_id=«5»&password_account=«5»`,
		`token_count=«12»` + Cut,
		`token_count=«12345678»&listed_token_count=«1»`,
	} {
		want := regexp.MustCompile("«[^»]*»").ReplaceAllString(text, Hidden)
		assert.Equal(t, want, knowing("12345678").ExceptMeasures(unmark(text), Names{Exact: []string{"listed_token_count"}}))
	}
}

func unmark(text string) string { return strings.NewReplacer("«", "", "»", "").Replace(text) }

func TestNamedFindsWhatMayBeCopied(t *testing.T) {
	head := "HTTP/1.1 200 OK\r\nSet-Cookie: sid=cookie-123; Path=/long/enough\r\nCookie: a=first-1234; b=\"second-123\"\r\n" +
		"Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("u:basic-123")) + "\r\nX-Token: Bearer bearer-123\r\n"
	assert.Equal(t, []string{"cookie-123", "first-1234", "second-123", "dTpiYXNpYy0xMjM=", "basic-123", "bearer-123"}, Named(head, Names{}))
	assert.Equal(t, []string{`abc\/12345`, "abc/12345", "12345678", "id-123456"}, Named(`{"token":"abc\/12345","pwd":12345678,
		"token_id":"id-123456","password":"disabled","token_count":123456789,"password_set":"2026-01-02T03:04:05Z",
		"token_url":"/api/v1/login","secrets":{"count":123456}}`, Names{}))
}

func jsonText(s string) string {
	text, _ := json.Marshal(s)
	return string(text[1 : len(text)-1])
}

func xmlText(s string) string {
	var text strings.Builder
	_ = xml.EscapeText(&text, []byte(s)) // a Builder does not fail
	return text.String()
}

func inBase64(alphabet *base64.Encoding, before string) func(string) string {
	return func(s string) string { return alphabet.EncodeToString([]byte(before + s)) }
}

var writings = []func(string) string{
	strings.Clone, url.QueryEscape, url.PathEscape, jsonText, xmlText, html.EscapeString,
	func(s string) string { return strings.ReplaceAll(jsonText(s), "/", `\/`) },
	func(s string) string { return strings.ReplaceAll(fmt.Sprintf(" % x", s), " ", "%") },
	func(s string) string { return url.QueryEscape(jsonText(s)) },
	func(s string) string { return jsonText(jsonText(s)) },
	inBase64(base64.StdEncoding, ""), inBase64(base64.StdEncoding, ":"), inBase64(base64.URLEncoding, "u:"),
	func(s string) string { return url.QueryEscape(inBase64(base64.StdEncoding, "")(s)) },
}

var secrets = rapid.Map(rapid.StringOfN(rapid.RuneFrom([]rune(`abXY019 +/%&<>"'\?~=é界😀`)), 6, 30, -1),
	func(s string) string { return "k" + s + "z" })

func TestKnownSecretsInAnyWriting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		for i, write := range writings {
			written := write(secret)
			shown := knowing(secret).Text("( "+written+" )", Names{})
			assert.Regexp(t, `^\( \w{0,2}\*\*\*(=|%3D)* \)$`, shown, "writing %d: %s", i, written)

			cut := rapid.IntRange(0, len(written)).Draw(t, "cut")
			shown = knowing(secret).Text("( "+written[:cut]+Cut, Names{})
			if cut > 3*maxEscape {
				assert.Regexp(t, `^\( \w{0,2}\*\*\*.{0,12}`+Cut+"$", shown, "writing %d: %s", i, written)
			}
		}
	})
	assert.Equal(t, "a ***", knowing("pass😀word").Text(`a pass\ud83d\uDE00word`, Names{}))
}

func TestACutNeverLeavesThreeCharactersOfASecret(t *testing.T) {
	const secret = "s3cret-passw0rd"
	for cut := 3; cut <= len(secret); cut++ {
		assert.Equal(t, "a "+Hidden+Cut, knowing(secret).Text("a "+secret[:cut]+Cut, Names{}))
	}
	assert.Equal(t, "a s3cret-pass", knowing(secret).Text("a s3cret-pass", Names{}))
}

func TestShortAndVeryLongSecrets(t *testing.T) {
	assert.Equal(t, "1234567 ***", knowing("1234567", "12345678\r\n").Text("1234567 12345678", Names{}))
	long := strings.Repeat("0123456789", maxLength)
	assert.Equal(t, "a ***", knowing(long).Text("a "+long, Names{}))
}

func TestTrimKeepsPinnedAndHeldSecrets(t *testing.T) {
	var s Secrets
	s.Pin("pinned-secret")
	s.Hold("replaced-secret")
	s.Release("replaced-secret")
	s.Hold("current-secret")
	assert.Nil(t, s.Trim(1000))
	for i := range 100 {
		s.Learn(fmt.Sprintf("rotating-%03d", i))
	}
	const all = "pinned-secret current-secret rotating-099 replaced-secret rotating-000"
	assert.Equal(t, "pinned-secret current-secret rotating-099 *** ***", s.Trim(1000).Copies(all))
	assert.Equal(t, "*** *** *** replaced-secret rotating-000", s.Masker().Copies(all))
}

func documents(names []string, depth int) *rapid.Generator[any] {
	words := []string{"a", " ", "key=", ": ", `"`, `\`, "<b>", "%41", "&", ",", "\n", "é", "}", "://", "'"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 0, 6), func(w []string) string { return strings.Join(w, "") })
	kinds := []*rapid.Generator[any]{text.AsAny(), rapid.Int().AsAny(), rapid.Bool().AsAny()}
	if depth > 0 {
		inner := documents(names, depth-1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(rapid.SampledFrom(names), inner, 1, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestJSONStaysJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ordinary, err := json.Marshal(documents([]string{"key", "keyframe", "name", "value"}, 3).Draw(t, "ordinary"))
		require.NoError(t, err)
		assert.Equal(t, string(ordinary), knowing("s3cret-pw").Text(string(ordinary), Names{}))

		secret, err := json.Marshal(documents([]string{"key", "token", "Password"}, 3).Draw(t, "secret"))
		require.NoError(t, err)
		shown := knowing().Text(string(secret), Names{})
		assert.True(t, json.Valid([]byte(shown)), shown)
	})
}

func FuzzText(f *testing.F) {
	for _, text := range marked {
		f.Add(unmark(text), "s3cret pw/+")
	}
	f.Fuzz(func(t *testing.T, text, secret string) {
		m := knowing(secret)
		Named(text, Names{Exact: []string{"a"}})
		assert.LessOrEqual(t, len(m.Copies(text)), len(text))
		if shown := knowing().Text(text, Names{Exact: []string{"a"}}); utf8.ValidString(text) {
			assert.True(t, utf8.ValidString(shown), "%q", shown)
		}
		if known := normalize(secret); known != "" && !strings.ContainsAny(known, `*"`) {
			assert.NotContains(t, m.Text(text+secret+text, Names{}), known)
		}
	})
}

func BenchmarkText(b *testing.B) {
	m := knowing("s3cret-password", "eyJhbGciOiJIUzI1NiJ9.e30.abcdef")
	texts := map[string]string{
		"word": "up", "cell": "GigabitEthernet0/0/17", "time": "2026-01-02T03:04:05Z",
		"table": strings.Repeat(`{"id":17,"name":"port 17","state":"up","inOctets":123456789},`, 1000),
	}
	// Each of these would take quadratic time in a scanner that searched ahead without care.
	for i, unit := range []string{"<token>", "\ntoken=", "token=a,", `"token":`, " ", "://", "%25", `<token a="`, "token: a "} {
		texts["repeated"+strconv.Itoa(i)] = strings.Repeat(unit, 1<<18/len(unit)) + "="
	}
	for name, text := range texts {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				m.Text(text, Names{})
			}
		})
	}
}

func TestColumnsUnderSeveralHeaderRows(t *testing.T) {
	for _, text := range []string{
		"Device,Login,Login\nname,user,password\na,bob,«x»\n",
		"Report\n\n;Login;\r\nname;user;psk\r\na;bob;«x»\r\n",
		"Site,,\nDevice,Login\nname,user,password\na,bob,«x»\n",
		"id,login,\na,password,\nb,none,\n",
	} {
		assert.Equal(t, strings.ReplaceAll(text, "«x»", Hidden), knowing().Text(unmark(text), Names{}))
	}
}
