package api_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols/value"
)

// outcome makes a set that waits, whose reply is a write and no problem, whatever its status.
func (r *rig) outcome(line, body string) string {
	r.t.Helper()
	raw := r.open(line, body)
	defer raw.Body.Close()
	text, err := io.ReadAll(raw.Body)
	require.NoError(r.t, err)
	return fmt.Sprint(raw.StatusCode, " ", gjson.GetBytes(text, "[status,cause,final,sets.#.status]"))
}

func TestASetCanWaitForItsOutcome(t *testing.T) {
	r := newRig(t, twoSites)
	const refresh = "PUT /elements/ghent-1/parameters/refresh"
	assert.Equal(t, `200 ["sent",true]`, r.outcome(refresh, `{"wait": true}`))
	r.deviceSays(http.StatusInternalServerError, "")
	assert.Equal(t, `502 ["failed","status",true]`, r.outcome(refresh, `{"wait": true}`))
	r.deviceDoes(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	assert.Equal(t, `504 ["unknown","closed",true]`, r.outcome(refresh+"?wait=true", `{}`))
	r.device.Close()
	assert.Equal(t, `502 ["failed","refused",true]`, r.outcome(refresh, `{"wait": true}`))
	assert.Equal(t, "[200,200,200,200]", r.get("/audit").Get("items.#.status").Raw, "each is in the log once, as it was taken")
}

func TestEveryChangeOfARowIsAWrite(t *testing.T) {
	r := newRig(t, twoSites)
	const rows = " /elements/ghent-1/tables/ports/rows"
	assert.Equal(t, `200 ["set",true]`, r.outcome("POST"+rows, `{"id": "eth1", "wait": true}`))
	assert.Equal(t, `502 ["failed","script",true]`, r.outcome("POST"+rows, `{"label": "no key", "wait": true}`))
	assert.Equal(t, `200 [["set","set"]]`, r.outcome("PUT"+rows+"/eth1", `{"label": "x", "speed": 10, "wait": true}`))
	r.expect(http.StatusUnprocessableEntity, "PUT"+rows+"/eth1", `{"speed": 10, "wait": "soon"}`)
	r.expect(http.StatusUnprocessableEntity, "PUT"+rows+"/eth1", `{"speed": 1}`)
	assert.Equal(t, `200 ["set",true]`, r.outcome("DELETE"+rows+"/eth1", `{"wait": true}`))
	assert.Equal(t, `[["deletePort","eth1"],["speed","eth1",10],["label","eth1","x"],["addPort","{\"label\":\"no key\"}"],["addPort","{\"id\":\"eth1\"}"]]`,
		r.get("/writes").Get("items.#.[parameter,key,value]").Raw)
}

func TestWritesAreShownWithinTheCallersScope(t *testing.T) {
	r := newRig(t, twoSites)
	ghent := r.set("ghent-1/parameters/counter", `{"value": 1}`).Get("id").Str
	paris := r.set("paris-1/parameters/pin", `{"value": 4711}`).Get("id").Str
	assert.Equal(t, []string{paris, ghent}, r.walk("/writes?limit=1", "id"))
	assert.Equal(t, []string{ghent}, r.walk("/writes?element=ghent-1", "id"))
	assert.Equal(t, `["paris-1","pin",31,null,"token/POLLUX_TOKEN","set"]`, r.get("/writes/"+paris).Get("[element,parameter,parameter_id,value,user,status]").Raw)

	local := r.with(`"name": "local", "role": "viewer", "labels": {"site": "ghent"}`)
	assert.Equal(t, []string{ghent}, local.walk("/writes?limit=1", "id"))
	local.get("/writes/" + ghent)
	local.expect(http.StatusNotFound, "GET /writes/"+paris, "")
}

func TestAFullQueueRefusesASetWithoutATrace(t *testing.T) {
	r := newRig(t, twoSites)
	arrived, e := r.deviceHangs(), r.server.Fleet().Get("ghent-1")
	first := r.set("ghent-1/parameters/refresh", `{}`).Get("id").Str
	<-arrived
	for range engine.MaxQueued {
		_, err := e.Set(t.Context(), engine.Set{Param: e.Protocol().FindParam("refresh"), Value: value.Text("now")})
		require.NoError(t, err)
	}
	assert.Contains(t, r.expect(http.StatusTooManyRequests, "PUT /elements/ghent-1/parameters/refresh", `{}`).text, "10000")
	assert.Equal(t, []string{first}, r.walk("/writes?limit=10", "id"))

	r.restart()
	assert.Equal(t, `["unknown",true]`, r.get("/writes/"+first).Get("[status,interrupted]").Raw)
	r.expect(http.StatusOK, "POST /alarms/"+r.get("/alarms").Get(`items.#(kind=="set").id`).Str+"/acknowledge", "")
	r.restart()
	assert.Empty(t, r.get("/alarms").Get("items").Array())
}

// BenchmarkWrites times a set that is final at once, one until its outcome, one until it is queued, and their list.
func BenchmarkWrites(b *testing.B) {
	r := newRig(b, twoSites)
	timeRequests(b, r,
		`set PUT /elements/ghent-1/parameters/counter {"value":1}`, `wait PUT /elements/ghent-1/parameters/refresh {"wait":true}`,
		`queued PUT /elements/ghent-1/parameters/refresh {}`, "list GET /writes")
}
