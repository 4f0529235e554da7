package api

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"time"
)

const (
	defaultMaxBody = 1 << 20 // huma's

	// Checking a body takes some hundred bytes for each value in it, and more for each mistake.
	defaultMaxValues = 50_000
	bulkMaxValues    = 500_000

	// A large request takes memory by the size of its body or its reply, so only a few are served at once.
	largeAtOnce = 2
	largeCells  = 100_000
	largeWait   = 30 * time.Second
)

// awaitLargeSlot waits until a large request may be served. The slot is free again when the reply has been written.
func (c *call) awaitLargeSlot() error {
	if c.isLarge {
		return nil
	}
	select {
	case c.api.largeSlots <- struct{}{}:
		c.isLarge = true
		return nil
	case <-c.Done():
		return c.Err()
	case <-time.After(largeWait):
		return Refuse(http.StatusTooManyRequests, "large requests are served %d at a time, and this one has waited %s; try again", largeAtOnce, largeWait)
	}
}

func (c *call) freeLargeSlot() {
	if c.isLarge {
		c.isLarge = false
		<-c.api.largeSlots
	}
}

// readBody returns the request's body if it is within the route's limits. The body can then be read again.
func (c *call) readBody() ([]byte, error) {
	if c.body != nil || c.request.ContentLength == 0 {
		return c.body, nil
	}
	limit := cmp.Or(c.route.maxBody, defaultMaxBody)
	tooLarge := Refuse(http.StatusRequestEntityTooLarge, "the request's body is larger than the limit of %d bytes", limit)
	if c.request.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(c.request.Body, limit+1))
	switch most := cmp.Or(c.route.maxValues, defaultMaxValues); {
	case err != nil:
		return nil, Refuse(http.StatusBadRequest, "the request's body cannot be read: %v", err)
	case int64(len(body)) > limit:
		return nil, tooLarge
	case countValues(body) > most:
		return nil, Refuse(http.StatusRequestEntityTooLarge, "the request's body holds more than the limit of %d values; send it in parts", most)
	}
	c.body, c.request.Body = body, io.NopCloser(bytes.NewReader(body))
	return body, nil
}

// admitBody checks a body before huma parses it. A large one waits for a slot first.
func (c *call) admitBody() error {
	if length := c.request.ContentLength; c.route.maxBody > defaultMaxBody && (length < 0 || length > defaultMaxBody) {
		if err := c.awaitLargeSlot(); err != nil {
			return err
		}
		_ = http.NewResponseController(c.writer).SetReadDeadline(time.Now().Add(stallTimeout)) // the wait for the slot does not count against the client
	}
	_, err := c.readBody()
	return err
}

// discardBody lets a refused client finish sending. Closing a connection with unread bytes resets it, and the client
// then often sees the reset instead of the refusal.
func (c *call) discardBody() {
	const most = 256 << 20
	if c.body == nil && c.request.ContentLength != 0 {
		c.freeLargeSlot()
		_ = http.NewResponseController(c.writer).Flush()
		_, _ = io.CopyN(io.Discard, c.request.Body, most) // until the request's read deadline
	}
}

// countValues returns about how many values a JSON text holds, without building any.
func countValues(text []byte) (count int) {
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			count++
		}
	}
	return count
}
