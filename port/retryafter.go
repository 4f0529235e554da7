package port

import (
	"net/http"
	"strconv"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/wire"
)

const maxRetryAfter = 5 * time.Minute

// retryAfter reads a date against the device's own clock, which is often wrong.
func retryAfter(head wire.Head) time.Duration {
	value := head.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(head.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(until.Sub(now), maxRetryAfter)
}

// holdOff delays the client's next request by at least d.
func (c *Client) holdOff(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if d > max(c.heldOff(), 0) {
		c.notBefore.Store(new(time.Now().Add(d)))
	}
}

// heldOff returns how long the client must still wait, if that is positive.
func (c *Client) heldOff() time.Duration {
	if until := c.notBefore.Load(); until != nil {
		return time.Until(*until)
	}
	return 0
}
