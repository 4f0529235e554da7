package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/terminal"
)

// ElementFilter picks elements as GET /elements does.
type ElementFilter struct {
	Search         string
	Labels, States []string
}

// Elements prints the fleet.
func (c Commands) Elements(ctx context.Context, f ElementFilter) error {
	query := url.Values{"search": {f.Search}, "label": f.Labels, "state": {strings.Join(f.States, ",")}}
	return c.printList(ctx, "/elements", query, "No elements.", []string{"NAME", "STATE", "SEVERITY", "PROTOCOL", "ADDRESS"},
		func(e gjson.Result) []string { return fields(e, "name", "state", "severity", "protocol", "address") })
}

// Control starts, stops, pauses or restarts an element.
func (c Commands) Control(ctx context.Context, element, command string) error {
	return c.change(ctx, http.MethodPost, pathOf("elements", element, command), nil,
		func(e gjson.Result) string { return element + " is " + e.Get("state").String() })
}

// Parameters prints an element's values, and says which tables it has.
func (c Commands) Parameters(ctx context.Context, element string) error {
	err := c.printList(ctx, pathOf("elements", element, "parameters"), nil, "No parameters outside tables.", []string{"ID", "NAME", "VALUE", "READ"},
		func(p gjson.Result) []string {
			return append(fields(p, "id", "name"), shown(p), localTime(p.Get("read_at")))
		})
	if err != nil || c.JSON {
		return err
	}
	layout, err := c.call(ctx, http.MethodGet, pathOf("elements", element, "layout"), nil)
	var tables []string
	for _, name := range gjson.GetBytes(layout, `parameters.#(type=="array")#.name`).Array() {
		tables = append(tables, name.String())
	}
	if len(tables) > 0 {
		_, err = fmt.Fprintf(c.Out, "\nTables: %s\n", terminal.Safe(strings.Join(tables, ", ")))
	}
	return err
}

func shown(reading gjson.Result) string {
	if reading.Get("stale").Bool() {
		return reading.Get("display").String() + " (stale)"
	}
	return reading.Get("display").String()
}

// Get prints a table, or the bare value of a parameter or, with a key, of a cell.
func (c Commands) Get(ctx context.Context, element, parameter, key string) error {
	if key == "" {
		err := c.table(ctx, element, parameter)
		if problem, ok := errors.AsType[*Problem](err); !ok || problem.Status != http.StatusNotFound {
			return err
		}
	}
	path := pathOf("elements", element, "parameters", parameter) + "?" + url.Values{"key": {key}}.Encode()
	return c.change(ctx, http.MethodGet, path, nil, func(p gjson.Result) string {
		if p.Get("stale").Bool() {
			fmt.Fprintln(c.Err, "This value is stale; it was last read at", localTime(p.Get("read_at")))
		}
		if v := p.Get("value"); v.Type == gjson.Number {
			return v.Raw
		}
		return p.Get("value").String()
	})
}

func (c Commands) table(ctx context.Context, element, table string) error {
	rows, err := c.list(ctx, pathOf("elements", element, "tables", table, "rows"), url.Values{"details": {fmt.Sprint(!c.JSON)}})
	if err != nil {
		return err
	}
	var headings []string
	if len(rows) > 0 {
		for name := range gjson.GetBytes(rows[0], "cells").ForEach {
			headings = append(headings, name.String())
		}
	}
	return c.printItems(rows, "No rows.", headings, func(row gjson.Result) (cells []string) {
		for _, cell := range row.Get("cells").ForEach {
			cells = append(cells, shown(cell))
		}
		return cells
	})
}

// Set is a set as the API takes it. The server converts the text to the parameter's type.
type Set struct {
	Value *string `json:"value,omitempty"` // nil presses a button
	Key   string  `json:"key,omitempty"`
}

// Set sets a parameter or a cell.
func (c Commands) Set(ctx context.Context, element, parameter string, set Set) error {
	err := c.change(ctx, http.MethodPut, pathOf("elements", element, "parameters", parameter), set, func(done gjson.Result) string {
		return fmt.Sprintf("Set %s on %s (stream event %d)", done.Get("name"), element, done.Get("seq").Uint())
	})
	if failure, ok := errors.AsType[*net.OpError](err); errors.Is(err, errNoServer) && (!ok || failure.Op != "dial") {
		return fmt.Errorf("%w\nthe set may have been carried out; look at `pollux stream` before you repeat it", err)
	}
	return err
}

// Alarms prints the active alarms, of one element if that is not "".
func (c Commands) Alarms(ctx context.Context, element string) error {
	headings := []string{"SEVERITY", "ELEMENT", "PARAMETER", "KEY", "VALUE", "SINCE", "ACKNOWLEDGED", "ID"}
	return c.printList(ctx, "/alarms", url.Values{"element": {element}}, "No active alarms.", headings, func(a gjson.Result) []string {
		return slices.Concat(fields(a, "severity", "element", "parameter", "key"),
			[]string{shown(a), localTime(a.Get("since"))}, fields(a, "acknowledged.user", "id"))
	})
}

// Acknowledge says that the caller has seen an alarm.
func (c Commands) Acknowledge(ctx context.Context, id, comment string) error {
	return c.change(ctx, http.MethodPost, pathOf("alarms", id, "acknowledge"), map[string]string{"comment": comment}, saying("Acknowledged "+id))
}

// Mask silences an alarm for a time, such as 30m.
func (c Commands) Mask(ctx context.Context, id, duration, comment string) error {
	body := map[string]string{"duration": duration, "comment": comment}
	return c.change(ctx, http.MethodPost, pathOf("alarms", id, "mask"), body, saying("Masked "+id+" for "+duration))
}
