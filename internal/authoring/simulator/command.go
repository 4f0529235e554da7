package simulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/authoring/har"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/internal/lib/mask"
)

// Options are what `pollux simulate` is given.
type Options struct {
	File, Listen, Host string
	Loop               bool
	Delay              time.Duration
	Fault              string // a Fault or a status
	Every              int    // the fault hits every so many replies
}

// Run is `pollux simulate`. It serves until ctx ends, and prints each request.
func Run(ctx context.Context, o Options, out io.Writer) error {
	spoil, err := o.spoiler()
	if err != nil {
		return err
	}
	exchanges, err := o.read()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
	if err != nil {
		return err
	}
	count := 0
	device := &Device{Loop: o.Loop, Answering: func(r Request, reply *Reply, doubt Doubt) {
		if reply.Delay, count = o.Delay, count+1; count%o.Every == 0 {
			spoil(reply)
		}
		fmt.Fprintln(out, describe(r, reply, doubt))
	}}
	device.Add(Replay(exchanges))
	introduce(out, exchanges, listener.Addr())
	return device.accept(ctx, listener)
}

func (o Options) spoiler() (func(*Reply), error) {
	var fault Fault
	status, _ := strconv.Atoi(o.Fault)
	switch {
	case o.Every < 1 || o.Delay < 0:
		return nil, errors.New("--every must be 1 or more, and --delay cannot be negative")
	case o.Fault == "" && o.Every > 1:
		return nil, errors.New("--every needs a --fault")
	case status >= http.StatusOK && status <= 599:
		return func(r *Reply) { *r = Reply{Status: status, Delay: r.Delay} }, nil
	case fault.UnmarshalText([]byte(o.Fault)) != nil || fault == Refused:
		return nil, fmt.Errorf("--fault cannot be %q; use timeout, closed, truncated, malformed, or a status such as 503", o.Fault)
	}
	return func(r *Reply) { r.Fault = cmp.Or(fault, r.Fault) }, nil
}

func (o Options) read() ([]har.Exchange, error) {
	exchanges, err := har.ReadFile(o.File)
	if err != nil || o.Host == "" {
		return exchanges, err
	}
	origins := Origins(exchanges)
	exchanges = slices.DeleteFunc(exchanges, func(x har.Exchange) bool {
		return hostOf(x.Origin) != hostOf(o.Host) && !strings.HasPrefix(hostOf(x.Origin), hostOf(o.Host)+":")
	})
	if len(exchanges) == 0 {
		return nil, fmt.Errorf("%s has no host %s; it has %s", o.File, o.Host, terminal.Safe(strings.Join(origins, ", ")))
	}
	return exchanges, nil
}

func introduce(out io.Writer, exchanges []har.Exchange, address net.Addr) {
	warned := map[string]bool{}
	for _, x := range exchanges {
		if request := shown(Request{Method: x.Method, Target: x.Target}); x.Incomplete && !warned[request] {
			warned[request] = true
			fmt.Fprintf(out, "warning: %s %s; the simulator will hang up in the middle of it\n", request, Incomplete)
		}
	}
	fmt.Fprintf(out, "Serving %d replies from %s at http://%s\n", len(exchanges), terminal.Safe(strings.Join(Origins(exchanges), ", ")), address)
}

func describe(r Request, reply *Reply, doubt Doubt) string {
	line := fmt.Sprintf("%s  %s  %s", time.Now().Format(time.TimeOnly), shown(r), cmp.Or(string(reply.Fault), strconv.Itoa(reply.Status)))
	if doubt != "" {
		line += " (it " + string(doubt) + ")"
	}
	return line
}

func shown(r Request) string {
	return terminal.Safe(new(mask.Secrets).Masker().Text(r.String(), mask.Names{}))
}

func (d *Device) accept(ctx context.Context, listener net.Listener) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		serving.Go(func() { d.Serve(ctx, conn) })
	}
}
