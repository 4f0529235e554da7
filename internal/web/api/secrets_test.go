package api_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStandInNamesItsRowInEveryRoute(t *testing.T) {
	r := newRig(t, "trends: {templates: {t: [{parameter: speed}]}}\nelements: [{name: e, trends: t}]")
	r.deviceSays(http.StatusOK, `{"ports": [{"id": "/in?token=leak1", "speed": 17}, {"id": "/in?token=leak2", "speed": 33}]}`)
	r.poll("e")
	const rows = "/elements/e/tables/ports/rows"
	keys := r.walk(rows+"?limit=1", "id")
	require.Len(t, keys, 2)
	assert.Regexp(t, `^/in\?token=\*\*\*~[0-9a-f]{32}$`, keys[1])
	assert.NotEqual(t, keys[0], keys[1])
	metrics := r.get("/metrics/elements").text
	assert.Contains(t, metrics, fmt.Sprintf("key=%q} 17", keys[0]))
	assert.Contains(t, metrics, fmt.Sprintf("key=%q} 33", keys[1]))

	row := rows + "/" + url.PathEscape(keys[1])
	r.expect(http.StatusOK, "PUT "+row, `{"label": "second"}`)
	assert.Equal(t, "second 33", r.get(row).Get("label").String()+" "+r.get(row).Get("speed").String())
	r.expect(http.StatusOK, "DELETE "+row, "")
	assert.Equal(t, keys[:1], r.walk(rows+"?limit=1", "id"))
	for _, path := range []string{"/audit", "/elements/e/stream", "/elements/e/parameters"} {
		assert.NotContains(t, r.get(path).text, "leak", path)
	}

	r.restart()
	assert.Eventually(t, func() bool {
		return r.get("/elements/e/parameters/speed/trend?step=raw&key=" + url.QueryEscape(keys[1])).Get("items.#(value==33)").Exists()
	}, waitLimit, 10*time.Millisecond, "the trend of a row that has gone")
	r.poll("e")
	assert.Equal(t, keys, r.walk(rows+"?limit=1", "id"))
}

func TestSecretNamesReachEveryElementWithAReload(t *testing.T) {
	const file = "elements: [{name: file}]\n"
	r := newRig(t, file)
	xml, err := os.ReadFile("testdata/switch.xml")
	require.NoError(t, err)
	r.call("PUT /protocols/up", fmt.Sprintf(`{"files": {"p.xml": %q}}`, base64.StdEncoding.EncodeToString(xml)))
	r.expect(http.StatusCreated, "POST /elements", `{"name": "made", "protocol": "up"}`)
	r.deviceSays(http.StatusOK, `{"level": 1, "simPuk": "leak", "ports": []}`)

	r.configure(file + "secret_names: [puk]")
	r.expect(http.StatusOK, "POST /reload", "")
	for _, name := range []string{"file", "made"} {
		r.poll(name)
		shown := r.get("/elements/"+name+"/stream").text + r.get("/elements/"+name+"/parameters").text
		assert.Contains(t, shown, "simPuk")
		assert.NotContains(t, shown, "leak", name)
	}

	r.configure(file + `secret_names: ["*puk*"]`)
	assert.Contains(t, r.expect(http.StatusUnprocessableEntity, "POST /reload", "").text, "is not the name of a field")
}

func TestACopyThatCameBeforeItsSecretIsMaskedInWhatWasKept(t *testing.T) {
	r := newRig(t, `
alarms: {templates: {t: [{parameter: label, match: {major: "rtmp*"}}]}}
trends: {templates: {t: [{parameter: label}]}}
elements: [{name: e, alarms: t, trends: t}]`)
	const ports = `"ports": [{"id": "in-leak-0001", "label": "rtmp://cdn/leak-0001"}]`
	r.deviceSays(http.StatusOK, `{`+ports+`}`)
	r.poll("e")
	alarm := "/alarms/" + r.get("/alarms").Get("items.0.id").String()
	r.deviceSays(http.StatusOK, `{"stream_key": "leak-0001", `+ports+`}`)
	r.poll("e")

	key := r.walk("/elements/e/tables/ports/rows?limit=1", "id")[0]
	assert.Equal(t, key, r.get(alarm).Get("key").String())
	assert.Equal(t, key, r.expect(http.StatusCreated, "POST "+alarm+"/mask", `{"duration": "1h"}`).Get("key").String())
	assert.NotContains(t, r.expect(http.StatusOK, "POST "+alarm+"/acknowledge", "").text, "leak")
	trend := func(kind string) string {
		return "/elements/e/parameters/label/" + kind + "?key=" + url.QueryEscape(key)
	}
	r.await(func() bool { return r.get(trend("trend")).Get("items.0").Exists() })
	for _, path := range []string{"/alarms", alarm, alarm + "/exchange", "/alarms/history", "/masks", "/audit", trend("trend"), trend("trend.csv")} {
		shown := r.get(path).text
		assert.NotContains(t, shown, "leak", path)
		assert.Contains(t, shown, "***", path)
	}
}
