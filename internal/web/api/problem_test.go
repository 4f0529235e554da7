package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARefusalGivesItsReasonOnceInTheDetail(t *testing.T) {
	const (
		element   = "/elements/ghent-1"
		invalid   = http.StatusUnprocessableEntity
		once      = ": give it once; a list has commas between its values"
		unescaped = "the query is not escaped; write % as %25, and ; as %3B"
		jobLimit  = "a job's timeout is more than zero, and at most 24h"
	)
	r := polledRig(t)
	for _, c := range []struct {
		request, body string
		status        int
		detail        string
	}{
		{"GET " + ports + "?select=x&order=x&filter=x=1", "", invalid, `bad query: table ports has no column "x"; it has id, label, speed`},
		{"GET " + ports + "?limit=0&count=yes", "", invalid, "query.limit: expected number >= 1\nquery.count: invalid boolean"},
		{"GET " + ports + "?select=id&select=speed", "", invalid, "query.select" + once},
		{"GET /elements?state=active&state=paused", "", invalid, "query.state" + once},
		{"GET /alarms?element=ghent-1&element=paris-1", "", invalid, "query.element" + once},
		{"GET " + ports + "?filter=label=5%", "", http.StatusBadRequest, unescaped},
		{"GET " + ports + "?filter=label=a;b", "", http.StatusBadRequest, unescaped},
		{"GET " + element + "/parameters/speed", "", invalid, "speed is a column of ports, so the row's key is needed"},
		{"GET " + element + "/parameters/ports", "", invalid, "ports is a table; read its rows, or a column with a key"},
		{"GET /alarms/history?from=2027-01-02T00:00:00Z&to=2027-01-01T00:00:00Z", "", invalid, "to is before from"},
		{"GET /alarms/history?to=2027-01-01T00:00:00+01:00", "", invalid, "query.to: expected a time such as 2027-01-02T15:04:05Z; in a query, write + as %2B"},
		{"GET /alarms/x/exchange", "", http.StatusNotFound, `the exchange of alarm "x": it does not exist, or no longer does`},
		{"PUT " + element + "/parameters/level", `{"valeu": 1}`, invalid, "body.valeu: unexpected property"},
		{"POST " + element + "/groups/poll/run", `{"timeout": "0s"}`, invalid, jobLimit},
		{"POST " + element + "/groups/poll/run", `{"timeout": "25h"}`, invalid, jobLimit},
	} {
		assert.Equal(t, c.detail, r.expect(c.status, c.request, c.body).Get("detail").String(), c.request)
	}
	form := r.expect(http.StatusUnsupportedMediaType, "PUT "+element+"/parameters/level", `{}`, "Content-Type", "application/x-www-form-urlencoded")
	assert.Equal(t, "body: expected Content-Type: application/json", form.Get("detail").String())
}
