package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListingElements(t *testing.T) {
	r := newRig(t, twoSites)
	assert.JSONEq(t, fmt.Sprintf(`{"name": "paris-1", "protocol": "Switch", "address": %q, "state": "paused", "severity": "normal", "labels": {"site": "paris"}}`,
		r.device.URL), r.expect(http.StatusOK, "POST /elements/paris-1/pause", "").text)
	for query, want := range map[string][]string{
		"":                                  {"ghent-1", "paris-1"},
		"search=PARIS":                      {"paris-1"},
		"label=site=ghent":                  {"ghent-1"},
		"state=paused,stopped":              {"paris-1"},
		"label=site=ghent&state=paused":     nil,
		"severity=normal&search=switch":     {"ghent-1", "paris-1"},
		"label=site=ghent&label=rack=first": nil,
	} {
		assert.Equal(t, want, r.walk("/elements?limit=1&"+query, "name"), query)
	}
	assert.JSONEq(t, `{"items": [], "next": null}`, r.get("/elements?search=none").text)
	r.expect(http.StatusBadRequest, "GET /elements?cursor=x", "")
	r.expect(http.StatusUnprocessableEntity, "GET /elements?lable=site=ghent", "")
	r.expect(http.StatusUnprocessableEntity, "GET /elements?limit=0", "")
	r.expect(http.StatusUnprocessableEntity, "GET /elements?label=site", "")
}

func TestParameters(t *testing.T) {
	r := newRig(t, twoSites)
	assert.JSONEq(t, `{"id": 10, "name": "level", "value": null, "display": "", "unit": "dB", "stale": false, "read_at": null, "changed_at": null}`,
		r.get("/elements/ghent-1/parameters/10").text)
	r.poll("ghent-1")
	r.deviceSays(http.StatusInternalServerError, "")
	r.poll("ghent-1")
	assert.Equal(t, `[41.5,"41.5 dB",true]`, r.get("/elements/ghent-1/parameters/level").Get("[value,display,stale]").Raw)
	assert.Equal(t, "1000 Mb/s", r.get("/elements/ghent-1/parameters/speed?key=eth2").Get("display").String())
	assert.Equal(t, []string{"1", "10", "20", "21", "30", "31", "40", "50", "51"}, r.walk("/elements/ghent-1/parameters?limit=2", "id"))
	r.expect(http.StatusNotFound, "GET /elements/ghent-1/parameters/nothing", "")
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	r := newRig(t, twoSites)
	for _, number := range []string{"18446744073709551615", "-9223372036854775807", "9007199254740993", "0.1"} {
		seq := r.set("ghent-1/parameters/counter", `{"value": `+number+`}`).Get("seq").String()
		assert.Equal(t, number, r.get("/elements/ghent-1/parameters/counter").Get("value").Raw)
		assert.Equal(t, number, r.get("/elements/ghent-1/stream/"+seq).Get("items.0.value").Raw)
	}
}

func TestRefusedSetsChangeNothing(t *testing.T) {
	r := newRig(t, twoSites)
	r.poll("ghent-1")
	for _, c := range []struct {
		parameter, body string
		status          int
	}{
		{"level", `{"value": 1}`, 422},
		{"counter", `{}`, 422},
		{"counter", `{"value": "many"}`, 422},
		{"counter", `{"value": [1]}`, 422},
		{"counter", `{"value": 1, "row": "x"}`, 422},
		{"counter", `{"value": 1`, 400},
		{"addPort", `{}`, 422},
		{"addPort", `{"value": "` + strings.Repeat("x", 1<<20) + `"}`, 413},
		{"speed", `{"value": 100}`, 422},
		{"speed", `{"value": 100, "key": "eth99"}`, 404},
	} {
		r.expect(c.status, "PUT /elements/ghent-1/parameters/"+c.parameter, c.body)
	}
	r.expect(http.StatusOK, "POST /elements/ghent-1/stop", "")
	r.expect(http.StatusConflict, "PUT /elements/ghent-1/parameters/counter", `{"value": 1}`)
	assert.Equal(t, "[]", r.get("/elements/ghent-1/stream").Get(`items.#(type=="set")#`).Raw)
}

func TestAButtonCanBeFollowedThroughTheStream(t *testing.T) {
	r := newRig(t, twoSites)
	live := r.follow("/elements/ghent-1/stream")
	pressed := r.set("ghent-1/parameters/refresh", `{}`).Get("seq")
	response := live.next("", "status").Get("seq").String()

	chain := r.get("/elements/ghent-1/stream/" + response)
	assert.Equal(t, `["set","trigger","action","group","request","response"]`, chain.Get("items.#.type").Raw)
	assert.Equal(t, `[`+pressed.Raw+`,"now","token/POLLUX_TOKEN"]`, chain.Get("items.0.[seq,value,user]").Raw)
	assert.Subset(t, r.walk("/elements/ghent-1/stream?limit=2&after="+pressed.Raw, "type"), []string{"trigger", "response"})
	assert.Equal(t, pressed.Int()+1, r.follow("/elements/ghent-1/stream", "Last-Event-ID", pressed.Raw).next("", "seq").Get("seq").Int())
	r.expect(http.StatusNotFound, "GET /elements/ghent-1/stream/9999", "")
}

func TestLayout(t *testing.T) {
	layout := newRig(t, twoSites).get("/elements/ghent-1/layout")
	for path, want := range map[string]string{
		"[default_page,pages,editable,groups]":                         `["General",["General","Ports"],false,[{"id":1,"name":"poll"}]]`,
		"parameters.#(id==10).[unit,trending,limits,positions]":        `["dB",true,{"WaH":[60]},[{"page":"Ports","row":2,"column":1}]]`,
		"parameters.#(id==40).[type,control,discreets]":                `["write","button",[{"value":"now","display":"Refresh"}]]`,
		"parameters.#(id==100).array":                                  `{"columns":[101,102,103],"key":101,"can_add":true,"can_delete":true}`,
		"parameters.#(id==113).[twin,table,low,high,numeric]":          `[103,100,10,1000,true]`,
		"[parameters.#(id==30).secret,protocol.name,protocol.version]": `[true,"Switch","1.0"]`,
	} {
		assert.Equal(t, want, layout.Get(path).Raw)
	}
}

func TestTheFleetsFeed(t *testing.T) {
	r := newRig(t, twoSites)
	live := r.follow("/live")
	assert.Equal(t, `[true,["ghent-1","paris-1"]]`, live.next("elements", "all").Get("[all,changed.#.name]").Raw)
	for _, c := range []struct{ request, body, want string }{
		{"POST /elements/paris-1/pause", "", `[false,[["paris-1","paused"]],[]]`},
		{"POST /elements", `{"name": "lille-1", "state": "stopped"}`, `[false,[["lille-1","stopped"]],[]]`},
		{"DELETE /elements/lille-1", "", `[false,[],["lille-1"]]`},
	} {
		r.call(c.request, c.body)
		assert.Equal(t, c.want, live.next("elements", "all").Get("[all,changed.#.[name,state],removed]").Raw)
	}
}

func TestAnElementsFeed(t *testing.T) {
	r := newRig(t, twoSites)
	live := r.follow("/elements/ghent-1/live")
	assert.Equal(t, "active", live.next("element", "name").Get("state").String())
	assert.JSONEq(t, `[{"id": 100, "name": "ports", "rows": 0}]`, live.next("tables", "0").Raw)

	r.set("ghent-1/parameters/counter", `{"value": 5}`)
	assert.Subset(t, []any{20.0, 21.0}, live.next("values", "#(id==20)").Get("#.id").Value())
	r.deviceSays(http.StatusOK, status+strings.Repeat(" ", 10_000))
	r.poll("ghent-1")
	assert.Len(t, live.next("values", "#(cut==true)").Get("#(cut==true).value").String(), 4096)
	live.next("tables", "#(rows==3)")

	r.deviceSays(http.StatusInternalServerError, "")
	r.poll("ghent-1")
	live.next("values", `#(stale==true)`)
	live.next("tables", "#(rows==3)")

	r.configure(`elements: [{name: ghent-1, min_gap: 1ms}]`)
	r.expect(http.StatusOK, "POST /reload", "")
	live.rest()
}

func TestChangingTheFleet(t *testing.T) {
	r := newRig(t, twoSites)
	r.expect(http.StatusCreated, "POST /elements", `{"name": "lille-1", "password": "open sesame", "username": "u", "timeout": "2s"}`)
	r.expect(http.StatusConflict, "POST /elements", `{"name": "lille-1"}`)
	r.expect(http.StatusConflict, "DELETE /elements/ghent-1", "")
	r.expect(http.StatusUnprocessableEntity, "PUT /elements/lille-1", `{"name": "lille-2"}`)
	r.expect(http.StatusUnprocessableEntity, "POST /elements", `{"name": "x", "timeout": "soon"}`)
	assert.Equal(t, "body.protocol",
		r.expect(http.StatusUnprocessableEntity, "POST /elements", `{"name": "x", "protocol": "../none.xml"}`).Get("errors.0.location").String())

	settings := r.get("/elements/lille-1/settings").text
	assert.JSONEq(t, `{"name": "lille-1", "password": "********", "username": "u", "timeout": "2s"}`, settings)
	r.expect(http.StatusOK, "PUT /elements/lille-1", settings)
	assert.Equal(t, "open sesame", r.server.Fleet().Get("lille-1").Definition().Settings().Password)

	r.expect(http.StatusConflict, "POST /elements/bulk", `{"create": [{"name": "a"}], "delete": ["ghent-1"]}`)
	r.expect(http.StatusNoContent, "POST /elements/bulk", `{"create": [{"name": "b"}], "delete": ["lille-1"]}`)
	assert.True(t, r.expect(http.StatusOK, "POST /elements/test", `{}`).Get("parameters").Exists())
	assert.Equal(t, []string{"b", "ghent-1", "paris-1"}, r.walk("/elements?", "name"))

	r.configure("elements: [{name: ghent-1, colour: red}]")
	assert.Contains(t, r.expect(http.StatusUnprocessableEntity, "POST /reload", "").Get("errors.0.location").String(), "pollux.yaml:3:")
}

func TestAnElementThatCannotRunCanBeFoundAndFixed(t *testing.T) {
	r := newRig(t, `elements: [{name: ghent-1, protocol: ./switch.xml}]`)
	r.expect(http.StatusCreated, "POST /elements", `{"name": "x", "protocol": "./switch.xml"}`)
	r.configure("")
	r.restart()
	assert.Equal(t, []string{"x"}, r.walk("/elements?state=error", "name"))
	assert.Contains(t, r.get("/elements/x").Get("error").String(), "no protocol")
	assert.Contains(t, r.get("/metrics").text, `pollux_elements{state="error"} 1`)
	r.expect(http.StatusConflict, "POST /elements/x/start", "")
	r.get("/elements/x/layout")
	assert.Equal(t, "stopped", r.expect(http.StatusOK, "PUT /elements/x", `{"protocol": "nginx", "state": "stopped"}`).Get("state").String())
}

func TestUploadingAProtocol(t *testing.T) {
	r := newRig(t, twoSites)
	xml, err := os.ReadFile("testdata/switch.xml")
	require.NoError(t, err)
	upload := func(status int, xml []byte) response {
		body, err := json.Marshal(map[string]map[string][]byte{"files": {"p.xml": xml}})
		require.NoError(t, err)
		return r.expect(status, "PUT /protocols/mine", string(body))
	}
	assert.Contains(t, upload(http.StatusUnprocessableEntity, xml[:200]).Get("errors.0.location").String(), "p.xml:")
	upload(http.StatusOK, xml)
	assert.Equal(t, `["uploaded","Switch"]`, r.get("/protocols").Get(`items.#(ref=="mine").[origin,protocol.name]`).Raw)
	r.expect(http.StatusCreated, "POST /elements", `{"name": "x", "protocol": "mine"}`)
	r.expect(http.StatusConflict, "DELETE /protocols/mine", "")
	r.expect(http.StatusNoContent, "DELETE /elements/x", "")
	r.expect(http.StatusNoContent, "DELETE /protocols/mine", "")
}

func TestAnEmptySettingWinsOverItsDefault(t *testing.T) {
	r := newRig(t, twoSites)
	file := filepath.Join(r.dir, "pollux.yaml")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, bytes.Replace(text, []byte("retries: 0"), []byte("min_gap: 1s, credentials: caller"), 1), 0o600))
	r.restart()
	r.expect(http.StatusNoContent, "POST /elements/bulk", `{"create": [{"name": "own", "min_gap": "0s", "credentials": ""}, {"name": "plain"}]}`)
	r.expect(http.StatusOK, "PUT /elements/own", r.get("/elements/own/settings").text)
	r.restart()
	for name, want := range map[string]string{"own": "0s ", "plain": "1s caller"} {
		settings := r.server.Fleet().Get(name).Definition().Settings()
		assert.Equal(t, want, time.Duration(settings.MinGap).String()+" "+settings.Credentials)
	}
}
