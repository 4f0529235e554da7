package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pollux-engine/pollux/engine/stream"
)

type streamQuery struct {
	Page
	After  stream.Seq `query:"after" doc:"Only the events with a greater seq."`
	Accept string     `header:"Accept" doc:"With text/event-stream, events follow live, one a message."`
	Resume stream.Seq `header:"Last-Event-ID"`
}

type exchangeQuery struct {
	Seq stream.Seq `path:"seq"`
}

// streamHandlers serves the Stream Viewer.
type streamHandlers struct{ feeds *feeds }

func (h streamHandlers) register(a *API) {
	listing := route{id: "list-events", pattern: "GET /elements/{element}/stream", need: viewer, routing: ElementOwner,
		produces: []string{"application/json", EventStream}, summary: "Read or follow the Stream Viewer's events, oldest first"}
	handle(a, listing, h.listEvents)
	documentJSON[List[stream.Event]](a, listing)
	h.recordingRoute(a)
	handle(a, route{id: "get-exchange", pattern: "GET /elements/{element}/stream/{seq}", need: viewer, routing: ElementOwner,
		summary: "Read an event with those that led to it, oldest first"},
		func(c *call, in *exchangeQuery) (*reply[List[stream.Event]], error) {
			events := c.element.Stream().Exchange(in.Seq)
			if len(events) == 0 {
				return nil, Refuse(http.StatusNotFound, "the stream no longer holds event %d, or never did", in.Seq)
			}
			return answer(List[stream.Event]{Items: events})
		})
}

func (h streamHandlers) listEvents(c *call, in *streamQuery) (*huma.StreamResponse, error) {
	after, err := DecodeCursor[stream.Seq](in.Page)
	if err != nil {
		return nil, err
	}
	journal, after := c.element.Stream(), max(after, in.After, in.Resume)
	if strings.Contains(in.Accept, EventStream) {
		if after > journal.Last() { // the element has been recreated, and counts from 1 again
			after = 0
		}
		return h.feeds.serve(c, func(ctx context.Context, f Feed) error { return follow(ctx, f, journal, after) })
	}
	return streamedJSON(pageOf(in.Page, slices.Values(journal.Events(after, in.Limit+1)), func(e stream.Event) stream.Seq { return e.Seq }).Body)
}

func follow(ctx context.Context, f Feed, journal *stream.Journal, after stream.Seq) error {
	deliver := func(events []stream.Event) error {
		for _, event := range events {
			if err := f.Send("", strconv.FormatUint(uint64(event.Seq), 10), event); err != nil {
				return err
			}
			after = event.Seq
		}
		return f.Flush()
	}
	for {
		untilBeat, cancel := context.WithTimeout(ctx, HeartbeatInterval)
		err := journal.Follow(untilBeat, after, deliver)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if err := f.Beat(); err != nil {
			return err
		}
	}
}
