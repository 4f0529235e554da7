package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Set is a set as the API takes it. The server converts the text to the parameter's type.
type Set struct {
	Value *string `json:"value,omitempty"` // nil presses a button
	Key   string  `json:"key,omitempty"`
	Wait  bool    `json:"wait,omitempty"` // for its outcome
}

// Set sets a parameter or a cell, and prints what has become of that. With Wait, an outcome of failed, unknown or
// unconfirmed is an error.
func (c Commands) Set(ctx context.Context, element, parameter string, set Set) error {
	err := orCell(parameter, set.Key, func(parameter, key string) error {
		return c.change(ctx, http.MethodPut, pathOf("elements", element, "parameters", parameter), Set{set.Value, key, set.Wait}, describeWrite)
	})
	if problem, ok := errors.AsType[*Problem](err); ok && gjson.GetBytes(problem.body, "final").Exists() {
		outcome := fmt.Errorf("the write's outcome is %s", terminal.Safe(gjson.GetBytes(problem.body, "status").Str))
		return errors.Join(c.printReply(problem.body, describeWrite), outcome)
	}
	if failure, ok := errors.AsType[*net.OpError](err); errors.Is(err, errNoServer) && (!ok || failure.Op != "dial") {
		return fmt.Errorf("%w\nthe set may have been carried out; look at `pollux writes` before you repeat it", err)
	}
	return err
}

func describeWrite(w gjson.Result) string {
	text := fmt.Sprintf("Set %s on %s: %s (write %s, stream event %d)", target(w), w.Get("element"), w.Get("status"), w.Get("id"), w.Get("seq").Uint())
	if detail := w.Get("detail").Str; detail != "" {
		text += ". " + detail
	}
	return text
}

func target(w gjson.Result) string {
	if key := w.Get("key"); key.Exists() {
		return fmt.Sprintf("%s[%s]", w.Get("parameter"), key)
	}
	return w.Get("parameter").Str
}

// Writes prints the kept writes, newest first, of one element if that is not "".
func (c Commands) Writes(ctx context.Context, element string) error {
	if err := c.checkElement(ctx, element); err != nil {
		return err
	}
	headings := []string{"TIME", "ELEMENT", "PARAMETER", "VALUE", "USER", "STATUS", "DETAIL"}
	return c.printList(ctx, "/writes", url.Values{"element": {element}}, "No writes.", headings, func(w gjson.Result) []string {
		return append([]string{localTime(w.Get("created_at")), w.Get("element").Str, target(w), value.Shorten(w.Get("value").String(), listedWidth)},
			fields(w, "user", "status", "detail")...)
	})
}
