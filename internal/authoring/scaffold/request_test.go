package scaffold

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// polled returns the values of one poll, which must succeed.
func polled(t *testing.T, folder, address string, params ...string) gjson.Result {
	var out, problems strings.Builder
	o := poll.Options{Element: config.Element{Name: "device", Protocol: folder, Address: address}, Params: params, JSON: true}
	require.Zero(t, poll.Run(t.Context(), o, &out, &problems), out.String()+problems.String())
	return gjson.Parse(out.String())
}

func requireHidden(t *testing.T, folder, output string) {
	files := contents(t, folder)
	for name, content := range files {
		if name != "pollux.xsd" && name != "pollux.d.ts" {
			require.NotContains(t, content+output, "hidden", name)
		}
	}
}

func TestTheProtocolSendsWhatInitSentWithoutHoldingItsSecrets(t *testing.T) {
	const multipart = "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nhidden\r\n--b--"
	for name, c := range map[string]struct {
		o      Options
		query  string
		params []string
		want   string // in the request
	}{
		"an empty POST": {o: Options{Verb: "post"}, want: "POST /s"},
		"JSON":          {o: Options{Body: "{\r\n\t\"method\": \"<a&b]]>\", \"key\": \"temperature\", \"token_count\": 5}"}, want: "application/json"},
		"a key in a header": {
			o:      Options{Headers: []string{"X-API-Key: hidden-key-1", "Authorization: Bearer hidden", "X-Auth:hidden2", "Accept: text/x", "Accept-Encoding: br", "Cookie: s=hidden3"}},
			params: []string{"headerSecret=hidden-key-1", "headerSecret2=hidden", "headerSecret3=hidden2", "headerSecret4=s=hidden3"}, want: "Bearer hidden",
		},
		"a named secret": {
			o:     Options{Headers: []string{"X-Unit: hidden"}, SecretNames: []string{"x-unit", "p"}},
			query: "?p=hidden2&key=hidden123", params: []string{"headerSecret=hidden", "urlSecret=hidden2", "urlSecret2=hidden123"}, want: "GET /s?p=",
		},
		"secrets in JSON": {
			o:      Options{Verb: "PUT", Body: `{"params": {"password": "hidden\"\\", "pw": 1234}, "auth": "hidden-123"}`},
			params: []string{`bodySecret=hidden"\`, "bodySecret2=1234", "bodySecret3=hidden-123"}, want: "PUT /s",
		},
		"a form": {o: Options{Body: "user=a&pass=hidden%20%26&all"}, params: []string{"bodySecret=hidden &"}, want: "x-www-form-urlencoded"},
		"XML": {
			o:      Options{Body: `<get><password>hidden&amp;</password></get>`, Headers: []string{"content-type: application/soap+xml"}},
			params: []string{"bodySecret=hidden&"}, want: "[application/soap+xml]",
		},
		"the password without a name": {
			o:      Options{Body: `["admin", "hidden-login"]`, Device: config.Element{Password: "hidden-login"}},
			params: []string{"bodySecret=hidden-login"}, want: "POST /s",
		},
		"a secret object": {o: Options{Body: `{"secrets": {"a": "hidden"}}`}, params: []string{`bodySecret={"secrets": {"a": "hidden"}}`}, want: "POST /s"},
		"multipart": {
			o:      Options{Body: multipart, Headers: []string{"Content-Type: multipart/form-data; boundary=b"}},
			params: []string{"bodySecret=" + multipart}, want: "POST /s",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requests := make(chan string, 2)
			device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				requests <- fmt.Sprintln(r.Method, r.RequestURI, r.Header, string(body))
				fmt.Fprintf(w, `{"level": %d.5, "echo": %q}`, len(requests), r.Header.Get("X-API-Key"))
			}))
			defer device.Close()
			var out strings.Builder
			c.o.Folder, c.o.From = t.TempDir(), device.URL+"/s"+c.query
			require.NoError(t, Run(t.Context(), c.o, &out))
			requireHidden(t, c.o.Folder, out.String())
			assert.Equal(t, len(c.params), strings.Count(out.String(), "=SECRET"), out.String())
			requireWorking(t, c.o.Folder)

			assert.Equal(t, "2.5", polled(t, c.o.Folder, device.URL, c.params...).Get("parameters.level").Raw)
			first := <-requests
			assert.Contains(t, first, c.want)
			assert.Equal(t, first, <-requests)
		})
	}
}

func TestAGraphQLArgumentIsNoPlaceholder(t *testing.T) {
	r, err := Options{Body: `{"query": "{ports(where: {id: 5}) {rx}}"}`}.newRequest("/")
	require.NoError(t, err)
	assert.NotRegexp(t, placeholder, r.Body)
	assert.JSONEq(t, r.plain.Body, r.Body)
}

func TestARequestThatAProtocolCannotSendIsRefused(t *testing.T) {
	for want, o := range map[string]Options{
		"is no verb":               {Verb: "GET /"},
		"GET has no body":          {Verb: "GET", Body: "a=1"},
		"not text in UTF-8":        {Body: "\x00"},
		"header 2 is not one line": {Headers: []string{"A: b", "hidden"}},
		"the header A has text":    {Headers: []string{"A: {id:1}"}},
		"the body has text":        {Body: "a={id:1}"},
	} {
		o.Folder = filepath.Join(t.TempDir(), "new")
		err := Run(t.Context(), o, io.Discard)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hidden")
		assert.NoDirExists(t, o.Folder)
	}
}

func TestSecretsAreMaskedBesideALabelAndTheReplyStillReads(t *testing.T) {
	var folders []string
	for _, reply := range []string{
		`<html><table><tr><td>Level<td>5<tr><td>Password<td> hidden </table><p>PSK: <b>hidden&amp;long</b><input value=hidden2 id=pw></html>`,
		`<table><tr><th>Setting<th>Now<tr><td>Site<td>A<tr><td>Stream key<td>hidden</table>`,
		`[{"value_type": "level", "value": "5"}, {"value_type": "password", "value": "hidden"}]`,
		`<r><p><type>level</type><value>5</value></p><p><type>psk</type><value>hidden</value></p></r>`,
		`{"pw": 12345678, "copy": 123456789}`,
		`{"site": "Studio North", "set": [{"name": "site", "value": "Studio North"}, {"name": "pw", "value": "hidden"}]}`,
		"setting,value\nlevel,5\npassword,hidden\n",
		"made{token=\"hidden1\"} 17\nmade{token=\"hidden2\"} 3\n",
	} {
		o := Options{Folder: t.TempDir(), From: save(t, "reply", reply)}
		require.NoError(t, Run(t.Context(), o, io.Discard), reply)
		requireHidden(t, o.Folder, "")
		folders = append(folders, o.Folder)
	}
	requireWorking(t, folders...)
}

func TestACutOffReplyIsRefusedWithItsPlace(t *testing.T) {
	o := Options{Folder: filepath.Join(t.TempDir(), "new"), From: save(t, "reply", "# TYPE a gauge\na{b=\"1")}
	require.ErrorContains(t, Run(t.Context(), o, io.Discard), "invalid Prometheus text at line 2")
	assert.NoDirExists(t, o.Folder)
}

func TestAnErrorPageOrALostDeviceLeavesTheValuesStale(t *testing.T) {
	const test = `
  - name: keeps its values
    steps:
      - poll: true
      - replies: [{request: GET /, %s}]
        poll: true
        expect: {errors: [%s], stale: [%s]}
`
	var folders []string
	for sample, stale := range map[string]string{
		"types": "uptime", "json-lines": "itemPorts", "lenient-xml": "heat", "page": "channels", "metrics": "heat",
		"declared-separator": "items", "statements": "b",
	} {
		replies, err := filepath.Glob("survey/testdata/" + sample + "/reply.*")
		require.NoError(t, err)
		o := Options{Folder: t.TempDir(), From: replies[0]}
		require.NoError(t, Run(t.Context(), o, io.Discard))
		files, causes := contents(t, o.Folder), "status"
		if files["QAction_1.js"] != "" {
			causes += `, "script: not the expected one"`
		}
		tests := files["protocol.test.yaml"] + fmt.Sprintf(test, "body: <html><p>Please sign in</html>", causes, stale) +
			strings.Replace(fmt.Sprintf(test, "fault: timeout", "timeout", stale), "keeps", "also keeps", 1)
		require.NoError(t, os.WriteFile(filepath.Join(o.Folder, "protocol.test.yaml"), []byte(tests), 0o600))
		folders = append(folders, o.Folder)
	}
	requireWorking(t, folders...)
}
