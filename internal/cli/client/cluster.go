package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/cli/terminal"
)

const drainPollInterval = 200 * time.Millisecond

// ClusterStatus prints the nodes, and what is wrong with them. It fails if a node is dead, or this one cannot use NATS.
func (c Commands) ClusterStatus(ctx context.Context) error {
	reply, err := c.call(ctx, http.MethodGet, "/cluster", nil)
	if err != nil {
		return err
	}
	status := gjson.ParseBytes(reply)
	switch {
	case c.JSON:
		err = c.printJSON(reply)
	case !status.Get("enabled").Bool():
		_, err = fmt.Fprintln(c.Out, "This Pollux is not part of a cluster.")
	default:
		err = c.printNodes(status)
	}
	return errors.Join(err, faultsOf(status))
}

func faultsOf(status gjson.Result) error {
	var faults []error
	if status.Get("enabled").Bool() && !status.Get("connected").Bool() {
		faults = append(faults, fmt.Errorf("node %s has lost touch with NATS; this is what it last saw", terminal.Safe(status.Get("node").String())))
	}
	for _, fault := range status.Get("faults").Array() {
		faults = append(faults, errors.New(terminal.Safe(fault.String())))
	}
	for _, name := range status.Get("dead").Array() {
		faults = append(faults, fmt.Errorf("node %s has died, or cannot reach NATS; if it will not return, run `pollux cluster forget %[1]s`",
			terminal.Safe(name.String())))
	}
	return errors.Join(faults...)
}

func (c Commands) printNodes(status gjson.Result) error {
	var lines [][]string
	for _, node := range status.Get("nodes").Array() {
		lines = append(lines, append(fields(node, "name", "state", "elements", "endpoints", "version"), localTime(node.Get("since"))))
	}
	for _, name := range status.Get("gone").Array() {
		state := "gone"
		if slices.ContainsFunc(status.Get("dead").Array(), func(dead gjson.Result) bool { return dead.Str == name.Str }) {
			state = "dead"
		}
		lines = append(lines, []string{name.String(), state})
	}
	for _, warning := range status.Get("warnings").Array() {
		fmt.Fprintln(c.Err, "warning:", terminal.Safe(warning.String()))
	}
	return terminal.WriteTable(c.Out, []string{"NODE", "STATE", "ELEMENTS", "ENDPOINTS", "VERSION", "SINCE"}, lines)
}

// Drain returns when a node has handed all its elements over.
func (c Commands) Drain(ctx context.Context, node string, timeout time.Duration) error {
	if _, err := c.call(ctx, http.MethodPut, pathOf("cluster", "nodes", node, "drain"), nil); err != nil {
		return err
	}
	looks, over := time.Tick(drainPollInterval), time.After(timeout)
	for {
		reply, err := c.call(ctx, http.MethodGet, "/cluster", nil)
		if err != nil {
			return err
		}
		nodes := gjson.GetBytes(reply, "nodes").Array()
		i := slices.IndexFunc(nodes, func(n gjson.Result) bool { return n.Get("name").String() == node })
		switch {
		case i < 0:
			return errors.New("the node has gone while it was draining")
		case nodes[i].Get("state").String() == "drained":
			return c.printReply(reply, saying(node+" is drained"))
		case !slices.ContainsFunc(nodes, func(n gjson.Result) bool { return n.Get("state").String() == "active" }):
			return errors.New("the last active node has gone, so this one keeps its elements until another is back")
		}
		select {
		case <-looks:
		case <-over:
			return fmt.Errorf("after %s the node still has %d elements; see `pollux cluster status`", timeout, nodes[i].Get("elements").Int())
		}
	}
}

// Undrain lets a node take elements again.
func (c Commands) Undrain(ctx context.Context, node string) error {
	return c.change(ctx, http.MethodDelete, pathOf("cluster", "nodes", node, "drain"), nil, saying(node+" is taking its share again"))
}

// Forget removes a node that has gone.
func (c Commands) Forget(ctx context.Context, node string) error {
	return c.change(ctx, http.MethodDelete, pathOf("cluster", "nodes", node), nil, saying("Forgot "+node))
}
