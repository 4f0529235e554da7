package api_test

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// breakDisk makes every write of state and of alarms fail, until repair is called.
func (r *rig) breakDisk() (repair func()) {
	execute := func(statements string) {
		db, err := sql.Open("sqlite", filepath.Join(r.dir, "data", "pollux.db")+"?_pragma=busy_timeout(60000)")
		require.NoError(r.t, err)
		defer db.Close()
		_, err = db.Exec(statements)
		require.NoError(r.t, err)
	}
	execute(`CREATE TRIGGER no_history BEFORE INSERT ON alarm_history BEGIN SELECT RAISE(ABORT, 'no room'); END;
		CREATE TRIGGER no_records BEFORE INSERT ON records BEGIN SELECT RAISE(ABORT, 'no room'); END`)
	return func() { execute(`DROP TRIGGER no_history; DROP TRIGGER no_records`) }
}

func TestAFailingDiskIsAnAlarmAMetricAndUnhealthy(t *testing.T) {
	r := newRig(t, twoSites)
	scoped := r.with(`"name": "scoped", "role": "operator", "elements": ["*"]`)
	assert.JSONEq(t, `{"status": "ok"}`, r.get("/healthz").text)
	assert.Contains(t, r.get("/metrics").text, `pollux_faults{kind="disk"} 0`)

	repair := r.breakDisk()
	r.call("POST /elements/ghent-1/pause", "")
	r.await(func() bool { return len(r.walk("/alarms?limit=1", "id")) == 2 }) // of the state, and then of that alarm's history
	assert.Contains(t, r.as("").expect(http.StatusServiceUnavailable, "GET /healthz", "").text, "disk")
	assert.Contains(t, r.get("/metrics").text, `pollux_faults{kind="disk"} 2`)
	fault := r.get("/alarms").Get("items.0")
	assert.Equal(t, `["","disk","state","critical"]`, fault.Get("[element,kind,key,severity]").Raw)
	assert.Contains(t, fault.Get("display").Str, "no room")

	alarm := "/alarms/" + fault.Get("id").Str
	assert.Empty(t, scoped.walk("/alarms?limit=1", "id"))
	scoped.expect(http.StatusNotFound, "POST "+alarm+"/acknowledge", "")
	r.expect(http.StatusOK, "POST "+alarm+"/acknowledge", "")
	r.expect(http.StatusCreated, "POST "+alarm+"/mask", `{"duration": "1h"}`)
	assert.Empty(t, scoped.walk("/masks?limit=1", "id"))

	repair()
	r.await(func() bool { return len(r.walk("/alarms?limit=1", "id")) == 0 })
	r.get("/healthz")
	assert.Equal(t, []string{"cleared", "masked", "acknowledged", "raised"}, r.walk("/alarms/history?alarm="+fault.Get("id").Str, "type"))
	assert.Empty(t, scoped.walk("/alarms/history?limit=1", "id"))
}

func TestWorkersThatCannotStartAreAnAlarmButLeavePolluxHealthy(t *testing.T) {
	r := newRig(t, "scripts: {start: 1, worker_available: 1ns}\n"+twoSites)
	r.await(func() bool { return r.get("/alarms").Get("items.0.kind").Str == "workers" })
	assert.Contains(t, r.get("/alarms").Get("items.0.display").Str, "no script worker could start")
	assert.JSONEq(t, `{"status": "ok", "faults": ["workers"]}`, r.get("/healthz").text)
	assert.Contains(t, r.get("/metrics").text, `pollux_faults{kind="workers"} 1`)
}
