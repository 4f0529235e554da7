package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
)

const (
	reconnectAfter = time.Second
	silenceLimit   = 45 * time.Second // three of the server's heartbeats
)

// History prints the events that an element's stream holds.
func (c Commands) History(ctx context.Context, element string, options terminal.Options) error {
	items, err := c.list(ctx, pathOf("elements", element, "stream"), nil, c.Err)
	events := make([]stream.Event, len(items))
	for i, item := range items {
		err = errors.Join(err, json.Unmarshal(item, &events[i]))
	}
	if err != nil {
		return err
	}
	return terminal.NewPrinter(c.Out, options).Print("", events)
}

// follower prints each event once, across connections.
type follower struct {
	printer   *terminal.Printer
	connected bool
	lastSeq   stream.Seq
	lastTime  time.Time
}

// errLost is a connection that ended.
var errLost = errors.New("the connection was lost")

// Follow prints an element's events, from the oldest on, until ctx ends. Once it has connected, it outlasts a
// restart of the server or the element, but not a refusal.
func (c Commands) Follow(ctx context.Context, element string, options terminal.Options) error {
	f := &follower{printer: terminal.NewPrinter(c.Out, options)}
	for ever := false; ; {
		f.connected = false
		err := c.followOnce(ctx, element, f)
		ever = ever || f.connected
		problem, refused := errors.AsType[*Problem](err)
		passing := errors.Is(err, errLost) || errors.Is(err, errNoServer) || refused && problem.Status >= http.StatusInternalServerError
		switch {
		case ctx.Err() != nil:
			return nil
		case !ever || !passing:
			return err
		case f.connected:
			fmt.Fprintln(c.Err, "The connection was lost; trying again.")
		}
		select {
		case <-time.After(reconnectAfter):
		case <-ctx.Done():
		}
	}
}

// followOnce always asks for the whole stream: after a restart, a seq no longer means what it did.
func (c Commands) followOnce(ctx context.Context, element string, f *follower) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(silenceLimit, cancel)
	defer silence.Stop()
	response, err := c.send(ctx, http.MethodGet, pathOf("elements", element, "stream"), "text/event-stream", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") != "text/event-stream" {
		return fmt.Errorf("%s did not answer with events, as Pollux does; check POLLUX_URL", c.base)
	}
	f.connected = true
	return f.read(response.Body, func() { silence.Reset(silenceLimit) })
}

func (f *follower) read(body io.Reader, alive func()) error {
	in := bufio.NewReader(body)
	for {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return errLost
		}
		alive()
		data, isEvent := bytes.CutPrefix(line, []byte("data: "))
		if !isEvent {
			continue
		}
		var event stream.Event
		if err := json.Unmarshal(data, &event); err != nil {
			return err
		}
		if event.Seq <= f.lastSeq && !event.Time.After(f.lastTime) {
			continue
		}
		f.lastSeq, f.lastTime = event.Seq, slices.MaxFunc([]time.Time{f.lastTime, event.Time}, time.Time.Compare)
		if err := f.printer.Print("", []stream.Event{event}); err != nil {
			return err
		}
	}
}
