package api

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/monitor/writes"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Waiting is the query of a set.
type Waiting struct {
	Wait bool `query:"wait" doc:"As wait in the body."`
}

// doneSet is a set whose linked logic has run.
type doneSet struct {
	writes.Write
	Name string `json:"name" doc:"The same as parameter."`
}

// setReply is the answer to sets, whose status may be that of their outcome.
type setReply[T any] struct {
	Status int
	Body   T
}

type writeQuery struct {
	Page
	Element string `query:"element"`
}

type inWrite struct {
	ID string `path:"id"`
}

func (a *API) writeRoutes() {
	handle(a, route{id: "list-writes", pattern: "GET /writes", need: viewer, reach: mergedDownBy("id"),
		summary: "List the sets and what became of them, newest first"}, a.listWrites)
	handle(a, route{id: "get-write", pattern: "GET /writes/{id}", need: viewer, reach: whereActive,
		summary: "Read what has become of a set"}, a.getWrite)
}

// handleSet adds a route that sets, and so may answer with a write's bad outcome.
func handleSet[In, Body any](a *API, r route, handler func(*visit, *In) (*setReply[Body], error)) {
	handle(a, r, handler)
	responses := a.documented(r).Responses
	for status, meaning := range map[int]string{http.StatusBadGateway: "failed", http.StatusGatewayTimeout: "is unknown or unconfirmed"} {
		response := *responses["200"]
		response.Description = "With wait: a write " + meaning
		responses[strconv.Itoa(status)] = &response
	}
}

func (a *API) listWrites(v *visit, in *writeQuery) (*reply[list[writes.Write]], error) {
	before, err := cursorOf[string](in.Page)
	if err != nil {
		return nil, err
	}
	in.Limit = min(in.Limit, maxLogPage)
	found := a.Writes.List(v, func(element string) bool {
		return (in.Element == "" || in.Element == element) && a.seesName(v, element)
	}, before, in.Limit+1)
	for i := range found {
		found[i] = a.masked(found[i])
	}
	return pageOf(in.Page, slices.Values(found), func(w writes.Write) string { return w.ID }), nil
}

func (a *API) getWrite(v *visit, in *inWrite) (*reply[writes.Write], error) {
	w, err := a.Writes.Get(v, in.ID)
	if err == nil && !a.seesName(v, w.Element) {
		return nil, writes.ErrNotFound
	}
	return &reply[writes.Write]{a.masked(w)}, err
}

// masked also hides what has become a secret since the write was made.
func (a *API) masked(w writes.Write) writes.Write {
	if e := a.Fleet.Get(w.Element); e != nil {
		if w.Value.Kind() == value.KindText {
			w.Value = value.Text(e.Stream().Mask(w.Value.String()))
		}
		w.Detail = e.Stream().Mask(w.Detail)
	}
	return w
}

func (a *API) carryOut(v *visit, set engine.Set) (writes.Receipt, error) {
	set.User = v.caller.String()
	return a.Writes.Set(v, v.element.Element, set)
}

// answerSet carries out one set, and answers it.
func (a *API) answerSet(v *visit, set engine.Set, wait bool) (*setReply[doneSet], error) {
	receipt, err := a.carryOut(v, set)
	if err != nil {
		return nil, err
	}
	done, status, err := a.outcomes(v, wait, receipt)
	if err != nil {
		return nil, err
	}
	return &setReply[doneSet]{status, done[0]}, nil
}

// outcomes returns sets as they are now or, with wait, as they end. The status is then that of the worst.
func (a *API) outcomes(v *visit, wait bool, receipts ...writes.Receipt) (done []doneSet, status int, err error) {
	if wait { // the sets have been taken, so neither the audit log nor a move of the element waits for the device
		a.record(v, http.StatusOK)
		if v.recorded = true; v.leave != nil {
			v.leave()
		}
	}
	done, status = make([]doneSet, len(receipts)), http.StatusOK
	for i, receipt := range receipts {
		w := receipt.Write
		if wait {
			if w, err = a.Writes.Wait(v, receipt); err != nil {
				return nil, 0, err
			}
			status = max(status, statusOfOutcome(w.Status))
		}
		done[i] = doneSet{a.masked(w), w.Parameter}
	}
	return done, status, nil
}

func statusOfOutcome(status engine.WriteStatus) int {
	switch status {
	case engine.WriteFailed:
		return http.StatusBadGateway
	case engine.WriteUnknown, engine.WriteUnconfirmed:
		return http.StatusGatewayTimeout
	}
	return http.StatusOK
}
