// Package demo runs a real server against simulated devices, and shows what happens in the terminal.
package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/server"
)

// Options says what to run and what to show.
type Options struct {
	Listen   string // empty: the server's usual address, or a free port if that is taken
	Elements int    // from MinElements to MaxElements
	Quiet    bool   // print only the instructions
}

// Run runs the demo until ctx ends, and leaves nothing behind. The server logs its errors to log.
func Run(ctx context.Context, o Options, out, log io.Writer) (err error) {
	if o.Elements < MinElements || o.Elements > MaxElements {
		return fmt.Errorf("the demo has from %d to %d elements", MinElements, MaxElements)
	}
	site, err := openSite(o.Elements)
	if err != nil {
		return err
	}
	defer site.close()
	c := config.New()
	if c.Data, err = os.MkdirTemp("", "pollux-demo-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(c.Data)) }()
	c.Listen, c.LogLevel = cmp.Or(o.Listen, c.Listen), slog.LevelError
	if err := site.configure(c); err != nil {
		return err
	}
	token := rand.Text()
	s, err := start(context.WithoutCancel(ctx), c, server.Options{Log: log, Token: token}, o.Listen == "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := printInstructions(context.WithoutCancel(ctx), out, s, token, site); err != nil {
		return err
	}
	if o.Quiet {
		<-ctx.Done()
		return nil
	}
	return show(ctx, out, s.Fleet(), site.showcase())
}

// start starts the server. If it cannot listen where c says, it falls back to a free port where that is allowed.
func start(ctx context.Context, c *config.Config, options server.Options, mayMove bool) (*server.Server, error) {
	s, err := server.Start(ctx, c, options)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "listen" && mayMove {
		c.Listen = "127.0.0.1:0"
		return server.Start(ctx, c, options)
	}
	return s, err
}
