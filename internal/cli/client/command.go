package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/cli/terminal"
)

// Commands prints what the server answers: as tables, or with JSON as it came.
type Commands struct {
	*Client
	Out, Err io.Writer
	JSON     bool
}

func (c Commands) printJSON(reply any) error { return terminal.WriteIndentedJSON(c.Out, reply) }

// printList prints every page of a list. line gives the cells of one item, and none is printed for an empty list.
func (c Commands) printList(ctx context.Context, path string, query url.Values, none string, headings []string, line func(gjson.Result) []string) error {
	items, err := c.list(ctx, path, query, c.Err)
	if err != nil {
		return err
	}
	return c.printItems(items, none, headings, line)
}

func (c Commands) printItems(items []json.RawMessage, none string, headings []string, line func(gjson.Result) []string) error {
	if c.JSON {
		return c.printJSON(items)
	}
	if len(items) == 0 {
		_, err := fmt.Fprintln(c.Err, none)
		return err
	}
	lines := make([][]string, len(items))
	for i, item := range items {
		lines[i] = line(gjson.ParseBytes(item))
	}
	return terminal.WriteTable(c.Out, headings, lines)
}

// change makes a request, and prints either the reply as JSON or the message that done builds from it.
func (c Commands) change(ctx context.Context, method, path string, body any, done func(gjson.Result) string) error {
	reply, err := c.call(ctx, method, path, body)
	if err != nil {
		return err
	}
	return c.printReply(reply, done)
}

func (c Commands) printReply(reply json.RawMessage, done func(gjson.Result) string) error {
	switch {
	case c.JSON && len(reply) == 0:
		return c.printJSON(struct{}{})
	case c.JSON:
		return c.printJSON(reply)
	}
	_, err := fmt.Fprintln(c.Out, terminal.Safe(done(gjson.ParseBytes(reply))))
	return err
}

func saying(text string) func(gjson.Result) string { return func(gjson.Result) string { return text } }

// fields returns members of an object as text.
func fields(item gjson.Result, names ...string) []string {
	cells := make([]string, len(names))
	for i, name := range names {
		cells[i] = item.Get(name).String()
	}
	return cells
}

func localTime(field gjson.Result) string {
	if field.Type != gjson.String {
		return ""
	}
	return field.Time().Local().Format(time.DateTime)
}
