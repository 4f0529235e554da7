package api

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/web/access"
	"github.com/pollux-engine/pollux/internal/web/jobs"
)

const (
	defaultBatch = 1000
	maxTimeLimit = 24 * time.Hour
)

type jobOrder struct {
	Sync     bool             `json:"sync,omitempty" doc:"Answer when the job has ended, with its first rows."`
	Result   scalar           `json:"result,omitempty" doc:"The id or name of the table whose rows it gives."`
	Limit    *int             `json:"limit,omitempty" minimum:"0" maximum:"1000000" doc:"How many rows that answer holds; 1000 by default."`
	Callback string           `json:"callback,omitempty" maxLength:"4096" doc:"Gets a POST of the job when it has ended."`
	Timeout  *config.Duration `json:"timeout,omitempty" doc:"For waiting and running together, such as 30s; 5m by default."`
	Username string           `json:"username,omitempty" doc:"The device's, for an element with credentials: caller."`
	Password string           `json:"password,omitempty"`
}

type runRequest struct {
	Group string `path:"group" doc:"An id or a name."`
	Body  *jobOrder
}

type runReply struct {
	Status   int
	Location string `header:"Location"`
	Body     jobs.Batch
}

// InJob is the path of a job.
type InJob struct {
	ID string `path:"id"`
}

type batchQuery struct {
	InJob
	Limit  int `query:"limit" default:"1000" minimum:"0" maximum:"1000000" doc:"0 reads only the status."`
	Offset int `query:"offset" default:"-1" minimum:"-1" doc:"Go on from this row, to read a lost batch again."`
}

func (a *API) jobRoutes() {
	run := route{id: "run-group", pattern: "POST /elements/{element}/groups/{group}/run", need: operator, reach: atOwner, summary: "Run a group as a job"}
	handle(a, run, a.runGroup)
	responses := a.documented(run).Responses
	responses["202"] = new(*responses["200"])
	responses["202"].Description = "The job is queued"
	handle(a, route{id: "list-jobs", pattern: "GET /jobs", need: viewer, reach: mergedLog("created_at"), summary: "List the jobs, newest first"}, a.listJobs)
	handle(a, route{id: "get-job", pattern: "GET /jobs/{id}", need: viewer, reach: whereLogged, summary: "Read a job's status and its next rows"}, a.getJob)
	handle(a, route{id: "cancel-job", pattern: "DELETE /jobs/{id}", need: operator, reach: whereLogged, summary: "Cancel a job"},
		func(v *visit, in *InJob) (*reply[jobs.Job], error) {
			v.note("job %s", in.ID)
			job, err := a.findJob(v, in.ID)
			if err == nil {
				v.audit.Element = job.Element
				job, err = a.Jobs.Cancel(v, in.ID)
			}
			return &reply[jobs.Job]{job}, err
		})
}

func requestOf(v *visit, group string, order *jobOrder) (r jobs.Request, err error) {
	r = jobs.Request{
		Element: v.element.Element, Incarnation: v.element.Definition().Incarnation,
		Group: v.element.Protocol().FindGroup(group), User: v.caller.String(),
		Username: order.Username, Password: order.Password, Callback: order.Callback,
	}
	if order.Timeout != nil {
		r.TimeLimit = time.Duration(*order.Timeout)
	}
	switch {
	case r.Group == nil:
		err = refuse(http.StatusNotFound, "element %q has no group %q", v.element.Name(), group)
	case order.Timeout != nil && r.TimeLimit == 0 || r.TimeLimit > maxTimeLimit:
		err = refuse(http.StatusUnprocessableEntity, "a job's timeout is more than zero, and at most %gh", maxTimeLimit.Hours())
	case order.Result.value.String() != "":
		r.Result, err = tableOf(v, order.Result.value.String())
	}
	return r, err
}

func (a *API) runGroup(v *visit, in *runRequest) (*runReply, error) {
	order := cmp.Or(in.Body, &jobOrder{})
	v.note("group %s", in.Group)
	request, err := requestOf(v, in.Group, order)
	if err != nil {
		return nil, err
	}
	job, err := a.Jobs.Submit(v, request)
	if err != nil {
		return nil, err
	}
	v.note("group %s as job %s", in.Group, job.ID)
	out, limit := &runReply{Status: http.StatusAccepted, Location: Prefix + "/jobs/" + job.ID}, 0
	if order.Sync {
		if err := a.Jobs.Wait(v, job.ID); err != nil {
			return nil, err
		}
		out.Status, limit = http.StatusOK, *cmp.Or(order.Limit, new(defaultBatch))
	}
	v.audit.Status = out.Status
	out.Body, err = a.Jobs.Read(v, job.ID, -1, limit)
	return out, err
}

func (a *API) findJob(v *visit, id string) (jobs.Job, error) {
	job, err := a.Jobs.Get(v, id)
	if err == nil && !a.seesPast(v, job.Element, job.Incarnation) {
		return jobs.Job{}, jobs.ErrNotFound
	}
	return job, err
}

func (a *API) getJob(v *visit, in *batchQuery) (*reply[jobs.Batch], error) {
	job, err := a.findJob(v, in.ID)
	if err != nil {
		return nil, err
	}
	// Reading rows uses them up, so an onlooker gets only the status.
	if job.User != v.caller.String() && v.caller.Role != access.Administrator || v.request.Method == http.MethodHead {
		in.Limit = 0
	}
	batch, err := a.Jobs.Read(v, in.ID, in.Offset, in.Limit)
	return &reply[jobs.Batch]{batch}, err
}

func (a *API) listJobs(v *visit, in *Page) (*reply[list[jobs.Job]], error) {
	before, err := cursorOf[int64](*in)
	if err != nil {
		return nil, err
	}
	visible, err := a.Jobs.List(v, before, in.Limit+1, func(j jobs.Job) bool { return a.seesPast(v, j.Element, j.Incarnation) })
	return pageOf(*in, slices.Values(visible), func(j jobs.Job) int64 { return j.Order }), err
}
