package relay

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"time"
)

// serverCall is a request that is being served, and the http.ResponseWriter of its handler.
type serverCall struct {
	ctx     context.Context
	cancel  context.CancelFunc
	idle    *time.Timer
	answers chan answer

	head *head
	body []byte // of the request

	header  http.Header
	next    answer
	started bool
	size    int // of a piece
}

// serve handles one step of a call. A caller sends its steps one at a time.
func (r *Relay) serve(step message) answer {
	c := r.find(step)
	if c == nil {
		return answer{End: true, Broken: true}
	}
	c.idle.Reset(idleTimeout)
	if step.Cancel {
		c.cancel()
		return answer{End: true}
	}
	if c.head != nil {
		c.body = append(c.body, step.Data...)
		if step.More {
			return answer{}
		}
		go c.run(r.handler, c.head, c.body)
		c.head, c.body = nil, nil
	}
	select {
	case a := <-c.answers:
		if a.End {
			c.cancel()
		}
		return a
	case <-time.After(r.timeout / 4):
		return answer{}
	case <-c.ctx.Done():
		return answer{End: true, Broken: true}
	}
}

func (r *Relay) find(step message) *serverCall {
	r.mu.Lock()
	defer r.mu.Unlock()
	if step.Head == nil {
		return r.calls[step.Call]
	}
	c := &serverCall{head: step.Head, answers: make(chan answer), header: http.Header{}, size: r.pieceSize()}
	c.ctx, c.cancel = context.WithCancel(r.ctx)
	c.idle = time.AfterFunc(idleTimeout, c.cancel)
	context.AfterFunc(c.ctx, func() {
		c.idle.Stop()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.calls, step.Call)
	})
	r.calls[step.Call] = c
	return c
}

func (c *serverCall) run(handler http.Handler, h *head, body []byte) {
	defer func() {
		c.next.End, c.next.Broken = true, recover() != nil || c.next.Broken // as net/http does for http.ErrAbortHandler
		_ = c.FlushError()                                                  // it fails only when the caller has gone
	}()
	request, err := http.NewRequestWithContext(c.ctx, h.Method, h.Target, bytes.NewReader(body))
	c.next.Broken = err != nil
	if err == nil {
		request.Header, request.RemoteAddr = h.Header, h.Client
		handler.ServeHTTP(c, request)
	}
}

func (c *serverCall) Header() http.Header { return c.header }

func (c *serverCall) WriteHeader(status int) {
	if !c.started {
		c.started, c.next.Status, c.next.Header = true, status, c.header.Clone()
	}
}

func (c *serverCall) Write(data []byte) (written int, err error) {
	c.WriteHeader(http.StatusOK)
	for written < len(data) && err == nil {
		n := min(len(data)-written, c.size-len(c.next.Data))
		c.next.Data, written = append(c.next.Data, data[written:written+n]...), written+n
		if len(c.next.Data) == c.size {
			err = c.FlushError()
		}
	}
	return written, cmp.Or(err, c.ctx.Err())
}

// FlushError is what http.ResponseController calls. It waits until the caller pulls.
func (c *serverCall) FlushError() error {
	c.WriteHeader(http.StatusOK)
	if c.next.Status == 0 && len(c.next.Data) == 0 && !c.next.End {
		return c.ctx.Err()
	}
	select {
	case c.answers <- c.next:
		c.next = answer{}
		return nil
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}
