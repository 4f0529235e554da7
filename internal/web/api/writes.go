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

func (h valueHandlers) writeRoutes(a *API) {
	handle(a, route{id: "list-writes", pattern: "GET /writes", need: viewer, routing: MergeListDescending, orderBy: "id",
		summary: "List the sets and what became of them, newest first"}, h.listWrites)
	handle(a, route{id: "get-write", pattern: "GET /writes/{id}", need: viewer, routing: FindRunning,
		summary: "Read what has become of a set"}, h.getWrite)
}

// handleSet adds a route that sets, and so may answer with a write's bad outcome.
func handleSet[In, Body any](a *API, r route, handler func(*call, *In) (*setReply[Body], error)) {
	handle(a, r, handler)
	responses := a.documented(r).Responses
	for status, meaning := range map[int]string{http.StatusBadGateway: "failed", http.StatusGatewayTimeout: "is unknown or unconfirmed"} {
		response := *responses["200"]
		response.Description = "With wait: a write " + meaning
		responses[strconv.Itoa(status)] = &response
	}
}

func (h valueHandlers) listWrites(c *call, in *writeQuery) (*reply[List[writes.Write]], error) {
	before, err := DecodeCursor[string](in.Page)
	if err != nil {
		return nil, err
	}
	in.Limit = min(in.Limit, maxLogPage)
	found := h.Writes.List(c, func(element string) bool {
		return (in.Element == "" || in.Element == element) && c.seesName(element)
	}, before, in.Limit+1)
	for i := range found {
		found[i] = h.masked(found[i])
	}
	return pageOf(in.Page, slices.Values(found), func(w writes.Write) string { return w.ID }), nil
}

func (h valueHandlers) getWrite(c *call, in *inWrite) (*reply[writes.Write], error) {
	w, err := h.Writes.Get(c, in.ID)
	if err == nil && !c.seesName(w.Element) {
		return nil, writes.ErrNotFound
	}
	return &reply[writes.Write]{h.masked(w)}, err
}

// masked hides a write's secrets, including what has become a secret since it was made.
func (h valueHandlers) masked(w writes.Write) writes.Write {
	if e := h.Fleet.Get(w.Element); e != nil {
		if w.Value.Kind() == value.KindText {
			w.Value = value.Text(e.Stream().Mask(w.Value.String()))
		}
		w.Detail = e.Stream().Mask(w.Detail)
	}
	return w
}

func (h valueHandlers) submitSet(c *call, set engine.Set) (writes.Receipt, error) {
	set.User = c.caller.String()
	return h.Writes.Set(c, c.element.Element, set)
}

// answerSet makes one set and returns its reply.
func (h valueHandlers) answerSet(c *call, set engine.Set, wait bool) (*setReply[doneSet], error) {
	receipt, err := h.submitSet(c, set)
	if err != nil {
		return nil, err
	}
	done, status, err := h.outcomes(c, wait, receipt)
	if err != nil {
		return nil, err
	}
	return &setReply[doneSet]{status, done[0]}, nil
}

// outcomes returns the present state of some sets or, with wait, their final state and the HTTP status of the worst.
func (h valueHandlers) outcomes(c *call, wait bool, receipts ...writes.Receipt) (done []doneSet, status int, err error) {
	if wait { // the sets are queued, so the audit entry and a move of the element need not wait for the device
		c.record(http.StatusOK)
		c.recorded = true
		if c.release != nil {
			c.release()
		}
	}
	done, status = make([]doneSet, len(receipts)), http.StatusOK
	for i, receipt := range receipts {
		w := receipt.Write
		if wait {
			if w, err = h.Writes.Wait(c, receipt); err != nil {
				return nil, 0, err
			}
			status = max(status, statusOfOutcome(w.Status))
		}
		done[i] = doneSet{h.masked(w), w.Parameter}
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
