package librarytest

import (
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
)

const inverterFile = "testdata/inverter/protocol.xml"

// inverter returns an element, and a function that polls it with a given reply and returns the failures.
func inverter(t *testing.T) (element, func(body string) string) {
	t.Helper()
	var next string
	device := serve(t, func(w http.ResponseWriter, _ *http.Request, _ string) { reply(w, http.StatusOK, next) })
	e := start(t, load(t, inverterFile), device.url)
	return e, func(body string) string {
		device.change(func() { next = body })
		return e.tryPoll()
	}
}

func TestAlmostJSONIsReadButNotOneThatIsCutOff(t *testing.T) {
	e, answer := inverter(t)
	require.Empty(t, answer(`{"power":nan,"energy":8}`))
	assert.Equal(t, "null,8,8", e.get("power", "energy", "scriptEnergy"))
	require.Empty(t, answer(`{"power":000.0,"energy":9,}`))
	assert.Equal(t, "0,9,9", e.get("power", "energy", "scriptEnergy"))
	assert.Contains(t, answer(`{"power":5,"energy":1`), "line 1, column 22")
	assert.Equal(t, "0?,9?,9?", e.get("power", "energy", "scriptEnergy"))
}

func TestSixtyFourBitsStayExact(t *testing.T) {
	e, answer := inverter(t)
	for _, n := range []string{"9007199254740993", "18446744073709551615", "-9223372036854775808"} {
		require.Empty(t, answer(`{"energy":`+n+`,"serial":`+n+`}`))
		assert.Equal(t, n+","+n+","+n+",["+n+"]", e.get("energy", "serial", "scriptEnergy", "scriptText"))
	}
}

func TestEmptyIsNotZero(t *testing.T) {
	e, answer := inverter(t)
	for _, step := range [][2]string{
		{`{"power":"12.5","energy":1,"serial":"007"}`, "12.5,1,007"},
		{`{"power":null,"energy":2,"serial":""}`, "null,2,"},
		{`{"power":0,"energy":"3"}`, "0,3,null"},
		{`{"power":"n/a","energy":4}`, "null,4,null"},
		{`{"energy":5}`, "null,5,null"},
	} {
		require.Empty(t, answer(step[0]))
		assert.Equal(t, step[1], e.get("power", "energy", "serial"))
	}
}

func TestASilentDeviceHoldsUpOnlyItsOwnElement(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	talker := serve(t, func(w http.ResponseWriter, _ *http.Request, _ string) { reply(w, http.StatusOK, `{"power":5}`) })
	r, p := newRig(t), load(t, inverterFile)

	silent := r.add(p, listener.Addr().String())
	silent.Start()
	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()

	e := r.add(p, talker.url)
	e.poll()
	assert.Equal(t, "5 null", e.get("power")+" "+silent.get("power"))
	silent.Stop() // which does not wait for the device either
}

func TestASilentDeviceTimesOut(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	e := start(t, load(t, inverterFile), listener.Addr().String(), func(s *engine.Settings) { s.Timing.Timeout = 50 * time.Millisecond })
	assert.Regexp(t, "^timeout: ", e.tryPoll())
}

func TestAWrongBasicPasswordIsSentOnce(t *testing.T) {
	guesses := 0
	device := serve(t, func(w http.ResponseWriter, r *http.Request, _ string) {
		if _, _, sent := r.BasicAuth(); sent {
			guesses++
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="device"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	e := start(t, builtIn(t, "transmission"), device.url, account("admin", "wrong"))
	for range 5 {
		assert.Regexp(t, "^auth: ", e.tryPoll())
	}
	device.change(func() { assert.Equal(t, 1, guesses) })
}

const haproxyPage = "# pxname,svname,qcur,qmax,scur,smax,slim,stot,bin,bout,dreq,dresp,ereq,econ,eresp,wretr,wredis,status,weight,act,bck," +
	"chkfail,lastchg,type,hrsp_5xx,req_tot,rtime,check_desc\nweb,s1,0,0,2,5,,60,600,3000,,0,,0,0,0,0,UP,1,1,0,0,400,2,0,,12,\n"

func TestAWriteWithoutAReplyIsNotSentAgain(t *testing.T) {
	for name, test := range map[string]struct{ page, write, param, value, key string }{
		"haproxy": {haproxyPage, "POST /stats", "serverStatus", "maint", "web/s1"},
		"icecast": {`<icestats><source mount="/live"/></icestats>`, "GET /admin/metadata", "sourceTitle", "News", "/live"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			device := serve(t, func(w http.ResponseWriter, r *http.Request, _ string) {
				if r.Method+" "+r.URL.Path == test.write {
					hangUp()
				}
				reply(w, http.StatusOK, test.page)
			})
			e := start(t, builtIn(t, name), device.url)
			e.poll()
			assert.Regexp(t, "^closed: .*not sent again$", e.trySet(test.param, test.value, test.key))
			assert.Equal(t, 1, device.count(test.write))
			assert.Equal(t, 3, device.count(""), "the poll, the write and the read-back")
		})
	}
}

func TestNginxDropsAreAcceptsThatWereNotHandled(t *testing.T) {
	counters := []string{"10 10 10", "20 20 20", "30 25 25"}
	device := serve(t, func(w http.ResponseWriter, _ *http.Request, _ string) {
		reply(w, http.StatusOK, "Active connections: 1\nserver accepts handled requests\n "+counters[0]+"\n")
		counters = counters[1:]
	})
	e := start(t, builtIn(t, "nginx"), device.url)
	e.poll()
	e.poll()
	assert.Equal(t, "0", e.get("dropRate"))
	e.poll()
	assert.InEpsilon(t, e.number("connectionRate")/2, e.number("dropRate"), 1e-6)
}
