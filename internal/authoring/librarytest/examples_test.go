package librarytest

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
)

func example(t *testing.T, name string) *protocols.Protocol {
	t.Helper()
	return load(t, "../../../examples/"+name+"/protocol.xml")
}

// modulator is a SOAP device that refuses frequencies above 2 GHz.
type modulator struct {
	hertz       int
	name        string
	faultStatus int
}

func (m *modulator) handle(w http.ResponseWriter, r *http.Request, body string) {
	var envelope struct {
		XMLName xml.Name `xml:"http://schemas.xmlsoap.org/soap/envelope/ Envelope"`
		Body    struct {
			Call struct {
				XMLName   xml.Name
				Frequency int
				Name      string
			} `xml:",any"`
		}
	}
	answer := func(status int, content string) {
		reply(w, status, `<env:Envelope xmlns:env="http://schemas.xmlsoap.org/soap/envelope/"><env:Body>`+content+`</env:Body></env:Envelope>`)
	}
	err := xml.Unmarshal([]byte(body), &envelope)
	call := envelope.Body.Call
	switch operation := call.XMLName.Local; {
	case err != nil, r.Header.Get("SOAPAction") != `"`+call.XMLName.Space+"#"+operation+`"`, !strings.HasPrefix(r.Header.Get("Content-Type"), "text/xml"):
		reply(w, http.StatusBadRequest, "not SOAP")
	case call.Frequency > 2e9:
		answer(m.faultStatus, `<env:Fault><faultcode>env:Client</faultcode><faultstring>Outside the licensed band</faultstring></env:Fault>`)
	default:
		m.hertz, m.name = cmp.Or(call.Frequency, m.hertz), cmp.Or(call.Name, m.name)
		answer(http.StatusOK, fmt.Sprintf(`<m:%[1]sResponse xmlns:m="urn:example:modulator"><m:Level>-12.5</m:Level>`+
			`<m:Frequency>%d</m:Frequency><m:Name>%s</m:Name></m:%[1]sResponse>`, operation, m.hertz, html.EscapeString(m.name)))
	}
}

func TestSOAPExample(t *testing.T) {
	for _, faultStatus := range []int{http.StatusInternalServerError, http.StatusOK} {
		device := serve(t, (&modulator{1_200_000_000, "Main", faultStatus}).handle)
		e := start(t, example(t, "soap"), device.url)
		e.poll()
		assert.Equal(t, "-12.5,1200,Main", e.get("level", "frequency", "carrierName"))

		assert.Regexp(t, fmt.Sprintf("^status: .*%d.*$", faultStatus), e.trySet("frequency", "2100"))
		assert.Equal(t, "1200,Outside the licensed band?", e.get("frequency", "lastFault"))

		e.set("frequency", "1450.125")
		e.set("carrierName", "</Name> & more")
		assert.Equal(t, "1450.125,</Name> & more,null", e.get("frequency", "carrierName", "lastFault"))
		assert.Equal(t, 7, device.count("POST /control"), "a poll, and three sets that are each sent once and read back")
	}
}

func TestOAuth2Example(t *testing.T) {
	const secret = "s3cret &=+%"
	issued, valid := 0, ""
	service := serve(t, func(w http.ResponseWriter, r *http.Request, body string) {
		form, _ := url.ParseQuery(body)
		want := url.Values{"grant_type": {"client_credentials"}, "client_id": {"poller"}, "client_secret": {secret}, "scope": {"channels:read"}}
		switch {
		case r.URL.Path == "/oauth/token" && form.Encode() == want.Encode():
			issued++
			valid = fmt.Sprint("issued-token-", issued)
			reply(w, http.StatusOK, `{"access_token":"`+valid+`","token_type":"Bearer","expires_in":300}`)
		case r.Header.Get("Authorization") == "Bearer "+valid:
			reply(w, http.StatusOK, `{"channels":[{"id":"one","state":"on air","viewers":1200}]}`)
		default:
			reply(w, http.StatusUnauthorized, `{"error":"invalid_client"}`)
		}
	})
	e := start(t, example(t, "oauth2"), service.url, account("poller", secret))
	e.poll()
	e.poll()
	assert.Equal(t, 1, service.count("POST"))
	service.change(func() { valid = "another" })
	e.poll()
	assert.Equal(t, 2, service.count("POST"))
	assert.Equal(t, []string{"one,on air,1200"}, e.rows("channel", "channelState", "channelViewers"))

	events, err := json.Marshal(e.Stream().Events(0, 10_000))
	require.NoError(t, err)
	assert.NotRegexp(t, "s3cret|issued-token", string(events))

	unauthorized := start(t, example(t, "oauth2"), service.url, account("poller", "wrong"))
	assert.Regexp(t, "^auth: .*401", unauthorized.tryPoll())
}

// archive is a job-style service. A search for a number finds so many clips, one a batch; any other fails.
type archive struct {
	searches []string
	status   string
	broken   string // a URL that answers 500
}

func (a *archive) handle(w http.ResponseWriter, r *http.Request, body string) {
	var job struct{ Search string }
	if json.Unmarshal([]byte(body), &job) == nil && job.Search != "refuse" {
		a.searches, a.status = append(a.searches, job.Search), "running"
		reply(w, http.StatusAccepted, fmt.Sprintf(`{"id":"job-%d"}`, len(a.searches)))
		return
	}
	current := fmt.Sprint("/jobs/job-", len(a.searches))
	clips, err := strconv.Atoi(a.searches[len(a.searches)-1])
	at, _ := strconv.Atoi(r.FormValue("from"))
	switch {
	case !strings.HasPrefix(r.URL.Path, current) || r.RequestURI == a.broken:
		reply(w, http.StatusInternalServerError, "")
	case err != nil:
		reply(w, http.StatusOK, `{"status":"failed","error":"not a number"}`)
	case r.URL.Path == current:
		reply(w, http.StatusOK, `{"status":"`+a.status+`"}`)
	case at+1 < clips:
		reply(w, http.StatusOK, fmt.Sprintf(`{"rows":[{"id":"c%d"}],"next":"?from=%d"}`, at, at+1))
	default:
		reply(w, http.StatusOK, fmt.Sprintf(`{"rows":[{"id":"c%d"}]}`, at))
	}
}

func TestJobServiceExample(t *testing.T) {
	a := &archive{broken: "/jobs/job-1/result?from=2"}
	service := serve(t, a.handle)
	e := start(t, example(t, "job-service"), service.url)
	isAtRest := func() bool {
		before := service.count("")
		e.poll()
		return service.count("") == before
	}
	assert.True(t, isAtRest())

	e.set("search", "3")
	e.poll()
	assert.Equal(t, "job-1,running", e.get("jobId", "jobStatus"))
	assert.Empty(t, e.rows("clip"))

	service.change(func() { a.status = "done" })
	assert.Regexp(t, "^status: .*500", e.tryPoll())
	assert.Empty(t, e.rows("clip"), "half a result is not shown")
	service.change(func() { a.broken = "" })
	e.poll()
	assert.Equal(t, []string{"c0", "c1", "c2"}, e.rows("clip"))
	assert.True(t, isAtRest())

	for _, id := range []string{"job-2", "job-3"} { // the second status reply is identical to the first
		e.set("search", "news")
		e.poll()
		assert.Equal(t, id+",failed,not a number", e.get("jobId", "jobStatus", "jobError"))
		assert.Empty(t, e.rows("clip"))
		assert.True(t, isAtRest())
	}

	assert.Regexp(t, "^status: .*500", e.trySet("search", "refuse"))
	assert.NotRegexp(t, "job-|failed", e.get("jobId", "jobStatus"))
	assert.True(t, isAtRest())
	assert.Equal(t, 4, service.count("POST"))
}
