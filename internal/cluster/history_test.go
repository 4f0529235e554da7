//go:build unix

package cluster_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// steadyDevice returns the address of a device whose polls and heat are always one number.
func steadyDevice(t *testing.T, number string) string {
	device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"polls": %s, "heat": %[1]s}`, number)
	}))
	t.Cleanup(device.Close)
	return device.URL
}

// uploadUnit stores the unit protocol, with some texts replaced, as "mine".
func (n *node) uploadUnit(oldNew ...string) reply {
	xml, err := os.ReadFile(unit)
	require.NoError(n.t, err)
	encoded := base64.StdEncoding.EncodeToString([]byte(strings.NewReplacer(oldNew...).Replace(string(xml))))
	return n.expect(http.StatusOK, "PUT /protocols/mine", `{"files": {"unit.xml": "`+encoded+`"}}`)
}

func (n *node) awaitText(path, text string) {
	await(n.t, text+" in "+path, func() bool {
		got := n.call("GET "+path, "")
		return strings.Contains(got.text, text) && !got.Get("missing").Exists()
	})
}

func TestANodeThatWasDownForADeletionKeepsItsHistoryFromTheSuccessor(t *testing.T) {
	r := newRig(t, "5s")
	old := r.start("old")[0]
	old.uploadUnit()
	const settings = `{"name": "ird", "protocol": "mine", "address": %q, "labels": {"customer": %q}}`
	etag := old.expect(http.StatusCreated, "POST /elements", fmt.Sprintf(settings, steadyDevice(t, "77.25"), "A")).header.Get("ETag")
	old.awaitText("/alarms", "77.25")
	alarm := old.get("/alarms?element=ird").Get("items.0.id").String()
	other := r.node("other").launch().awaitStart()
	old.stop()

	other.expect(http.StatusNoContent, "DELETE /elements/ird", "", "If-Match", etag)
	successor := fmt.Sprintf(settings, steadyDevice(t, "66.25"), "B")
	other.expect(http.StatusCreated, "POST /elements", successor)
	secret := other.expect(http.StatusCreated, "POST /tokens", `{"name": "b", "role": "viewer", "labels": {"customer": "B"}}`).Get("token").String()
	old.launch().awaitStart()
	for _, n := range []*node{old, other} {
		n.awaitText("/alarms/history", "77.25")
		for _, path := range []string{"/elements/ird/parameters/polls/trend", "/alarms/history", "/alarms"} {
			n.as(secret).awaitText(path, "66.25")
			assert.NotContains(t, n.as(secret).call("GET "+path, "").text, "77.25", path)
		}
		n.as(secret).expect(http.StatusNotFound, "GET /alarms/"+alarm+"/exchange", "")
		n.expect(http.StatusPreconditionFailed, "PUT /elements/ird", successor, "If-Match", etag)
	}
	etag = other.get("/elements/ird/settings").header.Get("ETag")
	old.expect(http.StatusOK, "PUT /elements/ird", successor, "If-Match", etag)
	other.expect(http.StatusPreconditionFailed, "PUT /elements/ird", successor, "If-Match", etag)
}

func TestAReusedIdInheritsNothingAfterAMove(t *testing.T) {
	r := newRig(t, "5s")
	first := r.start("first")[0]
	first.uploadUnit()
	first.expect(http.StatusCreated, "POST /elements", fmt.Sprintf(`{"name": "ird", "protocol": "mine", "address": %q}`, steadyDevice(t, "77.25")))
	first.awaitText("/elements/ird/parameters/polls/trend", "77.25")
	first.expect(http.StatusOK, "PUT /elements/ird/parameters/note", `{"value": "kept"}`)
	second := r.node("second").launch().awaitStart()

	left := second.uploadUnit("<Name>polls", "<Name>load",
		"<Type>double</Type></Interprete>\n      <Extract from=\"1\" json=\"polls\"", "<Type>string</Type></Interprete><Extract from=\"1\" json=\"polls\"",
		"<Name>note", "<Name>remark", "</Params>", `<Param id="50"><Name>note</Name><Type>read</Type></Param></Params>`)
	assert.Equal(t, `["polls","note"]`, left.Get("left_behind.#.old").Raw)
	first.stop()
	first.launch().awaitStart()
	first.awaitText("/elements/ird/parameters/load/trend", `"77.25"`)
	assert.NotContains(t, first.get("/elements/ird/parameters/load/trend").text, ":77.25")
	assert.NotContains(t, first.get("/elements/ird/parameters/remark").text, "kept")
}
