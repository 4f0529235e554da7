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

func (a *API) streamRoutes() {
	listing := route{id: "list-events", pattern: "GET /elements/{element}/stream", need: viewer, reach: atOwner,
		produces: []string{"application/json", eventStream}, summary: "Read or follow the Stream Viewer's events, oldest first"}
	handle(a, listing, a.listEvents)
	documentJSON[list[stream.Event]](a, listing)
	a.recordingRoute()
	handle(a, route{id: "get-exchange", pattern: "GET /elements/{element}/stream/{seq}", need: viewer, reach: atOwner,
		summary: "Read an event with those that led to it, oldest first"},
		func(v *visit, in *exchangeQuery) (*reply[list[stream.Event]], error) {
			events := v.element.Stream().Exchange(in.Seq)
			if len(events) == 0 {
				return nil, refuse(http.StatusNotFound, "the stream no longer holds event %d, or never did", in.Seq)
			}
			return answer(list[stream.Event]{Items: events})
		})
}

func (a *API) listEvents(v *visit, in *streamQuery) (*huma.StreamResponse, error) {
	after, err := cursorOf[stream.Seq](in.Page)
	if err != nil {
		return nil, err
	}
	journal, after := v.element.Stream(), max(after, in.After, in.Resume)
	if strings.Contains(in.Accept, eventStream) {
		if after > journal.Last() { // the element has been made anew, and counts from 1 again
			after = 0
		}
		return a.feed(v, func(ctx context.Context, f feed) error { return follow(ctx, f, journal, after) })
	}
	return streamedJSON(pageOf(in.Page, slices.Values(journal.Events(after, in.Limit+1)), func(e stream.Event) stream.Seq { return e.Seq }).Body)
}

func follow(ctx context.Context, f feed, journal *stream.Journal, after stream.Seq) error {
	deliver := func(events []stream.Event) error {
		for _, event := range events {
			if err := f.send("", strconv.FormatUint(uint64(event.Seq), 10), event); err != nil {
				return err
			}
			after = event.Seq
		}
		return f.flush()
	}
	for {
		untilBeat, cancel := context.WithTimeout(ctx, heartbeat)
		err := journal.Follow(untilBeat, after, deliver)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if err := f.beat(); err != nil {
			return err
		}
	}
}
