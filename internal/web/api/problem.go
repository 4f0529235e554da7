package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/cluster"
	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/ownership"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/internal/monitor/trends/archive"
	"github.com/pollux-engine/pollux/internal/monitor/writes"
	"github.com/pollux-engine/pollux/internal/web/access"
	"github.com/pollux-engine/pollux/internal/web/jobs"
	"github.com/pollux-engine/pollux/internal/web/rows"
	"github.com/pollux-engine/pollux/protocols/value"
)

// statusHungUp is nginx's status for a client that left before its reply. Only the audit log gets to see it.
const statusHungUp = 499

// refuse returns an RFC 9457 problem.
func refuse(status int, format string, args ...any) *huma.ErrorModel {
	return &huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

func statusOf(err error) int {
	if _, invalid := errors.AsType[*fleet.InvalidError](err); invalid {
		return http.StatusUnprocessableEntity
	}
	if errors.Is(err, engine.ErrNotSaved) { // whatever the reason, this must not look like a refusal
		return http.StatusInternalServerError
	}
	for _, kind := range []struct {
		status int
		errors []error
	}{
		{http.StatusUnauthorized, []error{access.ErrUnknown}},
		{http.StatusNotFound, []error{access.ErrNotFound, alarms.ErrNotFound, engine.ErrNoRow, fleet.ErrNotFound, jobs.ErrNotFound, writes.ErrNotFound}},
		{http.StatusConflict, []error{access.ErrExists, engine.ErrStopped, fleet.ErrBroken, fleet.ErrExists, fleet.ErrReadOnly, fleet.ErrInUse}},
		{http.StatusConflict, []error{cluster.ErrLastNode, lease.ErrTaken, store.ErrConflict}},
		{http.StatusPreconditionFailed, []error{fleet.ErrOutdated}},
		{http.StatusUnprocessableEntity, []error{
			access.ErrInvalid, engine.ErrRefused, engine.ErrNotWritable, jobs.ErrCallback, rows.ErrQuery,
		}},
		{http.StatusTooManyRequests, []error{access.ErrTooOften, engine.ErrQueueFull, jobs.ErrTooMany}},
		{statusHungUp, []error{context.Canceled}},
		{http.StatusServiceUnavailable, []error{fleet.ErrClosed, jobs.ErrClosed}},
		{http.StatusServiceUnavailable, []error{cluster.ErrUnplaced, lease.ErrLapsed, bus.ErrUnreachable, bus.ErrNotOurs, ownership.ErrLost, relay.ErrNotSent}},
		{http.StatusGatewayTimeout, []error{relay.ErrUnknown}},
		{http.StatusInsufficientStorage, []error{archive.ErrNoRoom, store.ErrFull, bus.ErrFull}},
	} {
		for _, known := range kind.errors {
			if errors.Is(err, known) {
				return kind.status
			}
		}
	}
	return http.StatusInternalServerError
}

func (a *API) problemOf(v *visit, err error) *huma.ErrorModel {
	if a.Cluster != nil && errors.Is(err, engine.ErrStopped) { // a lapse stops elements too, but only until another node has them
		err = cmp.Or(a.Cluster.Permit(), err)
	}
	problem, worded := errors.AsType[*huma.ErrorModel](err)
	if !worded {
		problem = refuse(statusOf(err), "%v", err)
	}
	problem.Detail = v.mask(problem.Detail)
	if problem.Status >= http.StatusInternalServerError && v.audit.Action != healthAction &&
		!errors.Is(err, lease.ErrLapsed) && !errors.Is(err, bus.ErrUnreachable) { // logged once
		a.Log.Error("a request failed", "action", v.audit.Action, "error", problem.Detail)
	}
	return problem
}

func writeProblem(w http.ResponseWriter, problem *huma.ErrorModel) {
	if problem.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	text, _ := json.Marshal(problem) // it holds only text and numbers
	w.Header().Set("Content-Type", "application/problem+json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)+1))
	w.WriteHeader(problem.Status)
	_, _ = w.Write(append(text, '\n')) // nobody is left to tell
}

// rewordRefusal gives a request that huma refuses its reasons in the detail, which is all that most clients show.
// It also takes out what huma quotes from the request, which may hold a password, and bounds the reply's size.
func rewordRefusal(_ huma.Context, _ string, body any) (any, error) {
	const mostReasons, mostMistakes, longestMistake, longestDetail = 10, 100, 1 << 10, 16 << 10
	problem, ok := body.(*huma.ErrorModel)
	if !ok {
		return body, nil
	}
	if more := len(problem.Errors) - mostMistakes; more > 0 {
		problem.Errors = append(problem.Errors[:mostMistakes], &huma.ErrorDetail{Location: "body", Message: fmt.Sprintf("and %d more mistakes", more)})
	}
	var reasons []string
	for _, mistake := range problem.Errors {
		mistake.Value, mistake.Location = nil, value.Shorten(mistake.Location, longestMistake)
		if mistake.Message = value.Shorten(plainly(mistake.Message), longestMistake); len(reasons) < mostReasons {
			reasons = append(reasons, mistake.Location+": "+mistake.Message)
		}
	}
	if problem.Detail == "validation failed" {
		problem.Detail = strings.Join(reasons, "\n")
	}
	problem.Detail = value.Shorten(problem.Detail, longestDetail)
	return problem, nil
}

// plainly rewords those of huma's messages that do not say what to send instead.
func plainly(message string) string {
	switch {
	case strings.HasPrefix(message, "invalid date/time"):
		return "expected a time such as 2027-01-02T15:04:05Z; in a query, write + as %2B"
	case strings.HasPrefix(message, "unknown content type"):
		return "expected Content-Type: application/json"
	}
	return message
}
