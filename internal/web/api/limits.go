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
func (v *visit) awaitLargeSlot() error {
	if v.isLarge {
		return nil
	}
	select {
	case v.largeSlots <- struct{}{}:
		v.isLarge = true
		return nil
	case <-v.Done():
		return v.Err()
	case <-time.After(largeWait):
		return refuse(http.StatusTooManyRequests, "large requests are served %d at a time, and this one has waited %s; try again", largeAtOnce, largeWait)
	}
}

func (v *visit) freeLargeSlot() {
	if v.isLarge {
		v.isLarge = false
		<-v.largeSlots
	}
}

// readBody returns the request's body if it is within the route's limits. The body can then be read again.
func (v *visit) readBody(r route) ([]byte, error) {
	if v.body != nil || v.request.ContentLength == 0 {
		return v.body, nil
	}
	limit := cmp.Or(r.maxBody, defaultMaxBody)
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the request's body is larger than the limit of %d bytes", limit)
	if v.request.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(v.request.Body, limit+1))
	switch most := cmp.Or(r.maxValues, defaultMaxValues); {
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the request's body cannot be read: %v", err)
	case int64(len(body)) > limit:
		return nil, tooLarge
	case countValues(body) > most:
		return nil, refuse(http.StatusRequestEntityTooLarge, "the request's body holds more than the limit of %d values; send it in parts", most)
	}
	v.body, v.request.Body = body, io.NopCloser(bytes.NewReader(body))
	return body, nil
}

// admitBody checks a body before huma parses it. A large one waits for a slot first.
func (v *visit) admitBody(w http.ResponseWriter, r route) error {
	if length := v.request.ContentLength; r.maxBody > defaultMaxBody && (length < 0 || length > defaultMaxBody) {
		if err := v.awaitLargeSlot(); err != nil {
			return err
		}
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(stallTimeout)) // the wait was not the client's
	}
	_, err := v.readBody(r)
	return err
}

// discardBody lets a refused client finish its request. A connection that is closed on unread bytes is reset, and
// the client then often sees that instead of the refusal.
func (v *visit) discardBody(w http.ResponseWriter) {
	const most = 256 << 20
	if v.body == nil && v.request.ContentLength != 0 {
		v.freeLargeSlot()
		_ = http.NewResponseController(w).Flush()
		_, _ = io.CopyN(io.Discard, v.request.Body, most) // until the request's read deadline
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
