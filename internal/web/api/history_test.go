package api_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewElementHasNothingOfADeletedOne(t *testing.T) {
	for way, add := range map[string]func(*rig){
		"API": func(r *rig) {
			r.expect(http.StatusCreated, "POST /elements", `{"name": "ird", "labels": {"customer": "B"}}`)
		},
		"file": func(r *rig) {
			r.configure("elements: [{name: ird, labels: {customer: B}}]")
			r.expect(http.StatusOK, "POST /reload", "")
		},
	} {
		t.Run(way, func(t *testing.T) {
			r := newRig(t, twoSites)
			r.expect(http.StatusCreated, "POST /elements", `{"name": "ird", "labels": {"customer": "A"}}`)
			r.deviceSays(http.StatusOK, `{"level": 77.25, "ports": []}`)
			job, alarm := r.poll("ird").Get("id").String(), r.get("/alarms").Get("items.0.id").String()
			r.expect(http.StatusCreated, "POST /elements/ird/mask", `{"duration": "1h"}`)
			r.set("ird/parameters/counter", `{"value": 7}`)
			require.Contains(t, r.get("/elements/ird/parameters/level/trend").text, "77.25")
			r.expect(http.StatusNoContent, "DELETE /elements/ird", "")
			add(r)
			r.restart()
			r.deviceSays(http.StatusOK, `{"level": 66.5, "ports": []}`)
			r.poll("ird")

			for _, scope := range []string{`"name": "l", "labels": {"customer": "B"}`, `"name": "n", "elements": ["ird"]`} {
				b := r.with(`"role": "administrator", ` + scope)
				for _, path := range []string{"/elements/ird/parameters/level/trend", "/alarms", "/alarms/history"} {
					assert.Contains(t, b.get(path).text, "66.5", path)
					assert.NotContains(t, b.get(path).text, "77.25", path)
				}
				assert.EqualValues(t, 1, b.get("/jobs").Get("items.#").Int())
				assert.Zero(t, b.get("/masks").Get("items.#").Int())
				assert.Zero(t, b.get("/writes").Get("items.#").Int())
				b.expect(http.StatusNotFound, "GET /jobs/"+job, "")
				b.expect(http.StatusNotFound, "GET /alarms/"+alarm+"/exchange", "")
				b.expect(http.StatusForbidden, "GET /audit?element=ird", "")
			}
			assert.NotContains(t, r.get("/alarms/history?element=ird").text, "77.25")
			assert.Contains(t, r.get("/alarms/history").text, "77.25")
			assert.Contains(t, r.get("/alarms/"+alarm+"/exchange").text, "77.25")
		})
	}
}

func TestAnElementThatReturnsToTheFileHasItsHistory(t *testing.T) {
	r := newRig(t, twoSites)
	r.deviceSays(http.StatusOK, `{"level": 77.25, "ports": []}`)
	job := r.poll("ghent-1").Get("id").String()
	for _, elements := range []string{"", twoSites} {
		r.configure(elements)
		r.restart()
	}
	ghent := r.with(`"name": "g", "role": "viewer", "labels": {"site": "ghent"}`)
	assert.Contains(t, ghent.get("/elements/ghent-1/parameters/level/trend").text, "77.25")
	assert.Contains(t, ghent.get("/alarms/history?element=ghent-1").text, "77.25")
	ghent.get("/jobs/" + job)
}

func TestAnElementMadeUnderANameThatLeftTheFileHasItsOwnHistory(t *testing.T) {
	r := newRig(t, twoSites)
	r.deviceSays(http.StatusOK, `{"level": 77.25, "ports": []}`)
	r.poll("ghent-1")
	r.set("ghent-1/parameters/counter", `{"value": 77.25}`)
	r.configure("elements: [{name: paris-1}]")
	r.expect(http.StatusOK, "POST /reload", "")
	r.expect(http.StatusCreated, "POST /elements", `{"name": "ghent-1"}`)
	for _, path := range []string{"/elements/ghent-1/parameters/level/trend", "/alarms/history?element=ghent-1", "/writes"} {
		assert.NotContains(t, r.get(path).text, "77.25", path)
	}
}

func (r *rig) editProtocol(oldNew ...string) {
	path := filepath.Join(r.dir, "switch.xml")
	xml, err := os.ReadFile(path)
	require.NoError(r.t, err)
	require.NoError(r.t, os.WriteFile(path, []byte(strings.NewReplacer(oldNew...).Replace(string(xml))), 0o600))
}

func TestAMaskAnAlarmAndATrendFollowARenameAndNotAReusedId(t *testing.T) {
	for way, apply := range map[string]func(*rig){
		"reload":  func(r *rig) { r.expect(http.StatusOK, "POST /reload", "") },
		"restart": (*rig).restart,
	} {
		t.Run(way, func(t *testing.T) {
			r := newRig(t, "elements: [{name: e}]")
			r.deviceSays(http.StatusOK, `{"level": 77.25, "ports": []}`)
			r.poll("e")
			alarm := r.get("/alarms").Get("items.0.id").String()
			r.expect(http.StatusCreated, "POST /alarms/"+alarm+"/mask", `{"duration": "1h"}`)

			r.editProtocol("<Name>level", "<Name>power")
			apply(r)
			assert.True(t, r.get("/alarms/"+alarm).Get("masked_until").Exists())
			assert.Contains(t, r.get("/elements/e/parameters/power/trend").text, "77.25")

			r.editProtocol("<Name>power", "<Name>noise", "</Params>", `<Param id="11"><Name>power</Name><Type>read</Type></Param></Params>`)
			apply(r)
			assert.Equal(t, `["cleared","its id now means another parameter"]`, r.get("/alarms/history").Get("items.0.[type,comment]").Raw)
			r.restart()
			r.deviceSays(http.StatusOK, `{"level": 66.5, "ports": []}`)
			r.poll("e")
			assert.Equal(t, "warning", r.get("/elements/e").Get("severity").String())
			assert.Zero(t, r.get("/masks").Get("items.#").Int())
			assert.Equal(t, "[66.5]", r.get("/elements/e/parameters/noise/trend").Get("items.#.value").Raw)
		})
	}
}

func TestALinkToAnEventOpensNoOtherAfterARestart(t *testing.T) {
	r := newRig(t, "elements: [{name: e}]")
	link := "/elements/e/stream/" + r.poll("e").Get("seq").Raw
	r.get(link)
	r.restart()
	r.poll("e")
	r.poll("e")
	r.expect(http.StatusNotFound, "GET "+link, "")
}

func TestAChangeMadeFromAnOldCopyOfTheSettingsIsRefused(t *testing.T) {
	r := newRig(t, twoSites)
	read := func(name string) string { return r.get("/elements/" + name + "/settings").header.Get("ETag") }
	old := r.expect(http.StatusCreated, "POST /elements", `{"name": "e", "username": "u", "password": "first-secret"}`).header.Get("ETag")
	r.restart()
	require.Equal(t, old, read("e"))
	assert.Regexp(t, `^"\w+"$`, read("ghent-1"))

	now := r.expect(http.StatusOK, "PUT /elements/e", `{"username": "u", "password": "second-secret"}`, "If-Match", old).header.Get("ETag")
	require.Equal(t, now, read("e"))
	const update = `"create": [{"name": "f"}], "update": [{"name": "e", "min_gap": "1s"}]`
	r.expect(http.StatusPreconditionFailed, "PUT /elements/e", `{}`, "If-Match", old)
	r.expect(http.StatusPreconditionFailed, "DELETE /elements/e", "", "If-Match", old)
	r.expect(http.StatusPreconditionFailed, "POST /elements/bulk", `{`+update+`, "if_match": {"e": `+old+`}}`)
	r.expect(http.StatusPreconditionFailed, "POST /elements/bulk", `{`+update+`}`, "If-Match", old)
	r.expect(http.StatusUnprocessableEntity, "POST /elements/bulk", `{`+update+`, "if_match": {"E": `+now+`}}`)
	r.expect(http.StatusNotFound, "GET /elements/f", "")
	require.Equal(t, now, read("e"))

	r.expect(http.StatusNoContent, "POST /elements/bulk", `{`+update+`, "if_match": {"e": `+now+`}}`)
	r.expect(http.StatusOK, "PUT /elements/e", `{}`, "If-Match", old+", W/"+read("e"))
	r.expect(http.StatusOK, "PUT /elements/e", `{}`, "If-Match", "*")
	now = r.expect(http.StatusOK, "PUT /elements/e", `{}`).header.Get("ETag")
	r.expect(http.StatusNoContent, "DELETE /elements/e", "", "If-Match", now)
	r.expect(http.StatusCreated, "POST /elements", `{"name": "e"}`)
	r.expect(http.StatusPreconditionFailed, "PUT /elements/e", `{}`, "If-Match", now)
}
