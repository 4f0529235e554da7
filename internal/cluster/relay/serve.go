package relay

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"time"
)

// call is a request being served, and the http.ResponseWriter of its handler.
type call struct {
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

// serve takes one step of a call. Its caller takes one at a time.
func (r *Relay) serve(step message) answer {
	c := r.find(step)
	if c == nil {
		return answer{End: true, Broken: true}
	}
	c.idle.Reset(abandoned)
	if step.Cancel {
		c.cancel()
		return answer{End: true}
	}
	if c.head != nil {
		if c.body = append(c.body, step.Data...); step.More {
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
	case <-time.After(r.patience / 4):
		return answer{}
	case <-c.ctx.Done():
		return answer{End: true, Broken: true}
	}
}

func (r *Relay) find(step message) *call {
	r.mu.Lock()
	defer r.mu.Unlock()
	if step.Head == nil {
		return r.calls[step.Call]
	}
	c := &call{head: step.Head, answers: make(chan answer), header: http.Header{}, size: r.pieceSize()}
	c.ctx, c.cancel = context.WithCancel(r.ctx)
	c.idle = time.AfterFunc(abandoned, c.cancel)
	context.AfterFunc(c.ctx, func() {
		c.idle.Stop()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.calls, step.Call)
	})
	r.calls[step.Call] = c
	return c
}

func (c *call) run(handler http.Handler, h *head, body []byte) {
	defer func() {
		c.next.End, c.next.Broken = true, recover() != nil || c.next.Broken // as net/http does for http.ErrAbortHandler
		_ = c.FlushError()                                                  // nobody is left to tell
	}()
	request, err := http.NewRequestWithContext(c.ctx, h.Method, h.Target, bytes.NewReader(body))
	if c.next.Broken = err != nil; err == nil {
		request.Header, request.RemoteAddr = h.Header, h.Client
		handler.ServeHTTP(c, request)
	}
}

func (c *call) Header() http.Header { return c.header }

func (c *call) WriteHeader(status int) {
	if !c.started {
		c.started, c.next.Status, c.next.Header = true, status, c.header.Clone()
	}
}

func (c *call) Write(data []byte) (written int, err error) {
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
func (c *call) FlushError() error {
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
