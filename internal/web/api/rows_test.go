package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

const ports = "/elements/ghent-1/tables/ports/rows"

func polledRig(t *testing.T) *rig {
	r := newRig(t, twoSites)
	r.poll("ghent-1")
	return r
}

func TestReadingRows(t *testing.T) {
	r := polledRig(t)
	assert.Equal(t, `{"items":[{"id":"eth10","label":"=cmd()","speed":100},{"id":"eth2","label":"Uplink","speed":1000},`+
		`{"id":"a/b","label":null,"speed":null}],"next":null}`+"\n", r.get(ports).text)
	assert.JSONEq(t, `{"speed": null, "id": "a/b"}`, r.get(ports+"/a%2Fb?select=speed,101").text)
	for query, want := range map[string][]string{
		"":                                     {"eth10", "eth2", "a/b"},
		"order=id":                             {"a/b", "eth2", "eth10"},
		"order=-speed":                         {"eth2", "eth10", "a/b"},
		"filter=speed>=100&filter=label~LINK":  {"eth2"},
		"filter=speed<1000":                    {"eth10"},
		"filter=speed=":                        {"a/b"},
		"filter=label!=Uplink":                 {"eth10", "a/b"},
		"filter=label=a,b":                     nil,
		"search=ETH&order=label,id&select=101": {"eth10", "eth2"},
	} {
		assert.Equal(t, want, r.walk(ports+"?limit=1&"+query, "id"), query)
	}
	assert.Equal(t, `[2,["eth2"]]`, r.get(ports+"?search=eth&offset=1&count=true").Get("[total,items.#.id]").Raw)
	for _, query := range []string{"select=colour", "order=-", "filter=speed", "filter=speed>fast", "order=id&cursor=" + r.get(ports+"?limit=1").Get("next").String()} {
		r.expect(http.StatusUnprocessableEntity, "GET "+ports+"?"+query, "")
	}
	r.expect(http.StatusNotFound, "GET "+ports+"/eth99", "")
	r.expect(http.StatusNotFound, "GET /elements/ghent-1/tables/level/rows", "")
}

func TestARowWhoseKeyIsMaskedIsStillListed(t *testing.T) {
	r := newRig(t, `elements: [{name: ghent-1, username: ann, password: open-sesame}]`)
	r.deviceSays(http.StatusOK, `{"ports": [{"id": "z"}, {"id": "of open-sesame"}]}`)
	r.poll("ghent-1")
	assert.Regexp(t, `^\[of \*\*\*~[0-9a-f]{32} z]$`, r.walk(ports+"?order=id&limit=1", "id"))
}

func TestACellLeadsToItsExchange(t *testing.T) {
	r := polledRig(t)
	row := r.get(ports + "?details=true&limit=1").Get("items.0")
	assert.Equal(t, `["eth10","eth10",100,"100 Mb/s",false]`, row.Get("[key,display_key,cells.speed.value,cells.speed.display,cells.speed.stale]").Raw)
	assert.Contains(t, r.get("/elements/ghent-1/stream/"+row.Get("cells.speed.seq").Raw).Get("items.#.type").Raw, "response")
}

func TestExportingRows(t *testing.T) {
	export := polledRig(t).get(ports + "?format=csv&limit=1&order=-speed")
	assert.Equal(t, "id,label,speed\neth2,Uplink,1000\neth10,'=cmd(),100\na/b,,\n", export.text)
	assert.Equal(t, "attachment; filename=ghent-1-ports.csv", export.header.Get("Content-Disposition"))
}

func TestWritingARow(t *testing.T) {
	r := polledRig(t)
	before := r.get(ports + "/eth2").text
	for _, body := range []string{`{"label": "x", "speed": 5}`, `{"label": "x", "id": "eth3"}`, `{"label": "x", "counter": 1}`, `{"label": "x", "112": "y"}`, `{}`} {
		r.expect(http.StatusUnprocessableEntity, "PUT "+ports+"/eth2", body)
	}
	r.expect(http.StatusNotFound, "PUT "+ports+"/eth99", `{"label": "x"}`)
	assert.Equal(t, before, r.get(ports+"/eth2").text)

	const edited = `{"speed": 10, "id": "eth2", "label": "Spare"}`
	assert.Equal(t, `[112,113]`, r.expect(http.StatusOK, "PUT "+ports+"/eth2", edited).Get("sets.#.parameter_id").Raw)
	assert.JSONEq(t, edited, r.get(ports+"/eth2").text)
}

func TestAddingAndDeletingRows(t *testing.T) {
	r := polledRig(t)
	r.expect(http.StatusUnprocessableEntity, "POST "+ports, `{"id": "eth3", "speed": 5}`)
	r.expect(http.StatusOK, "POST "+ports, `{"id": "eth3", "SPEED": "10"}`)
	assert.JSONEq(t, `{"id": "eth3", "label": null, "speed": 10}`, r.get(ports+"/eth3").text)
	r.expect(http.StatusOK, "DELETE "+ports+"/a%2Fb", "")
	r.expect(http.StatusNotFound, "DELETE "+ports+"/a%2Fb", "")
	assert.Equal(t, []string{"eth10", "eth2", "eth3"}, r.walk(ports+"?", "id"))
}
