package port

import (
	"net/http"
	"strconv"
	"time"

	"github.com/pollux-engine/pollux/port/internal/wire"
)

const maxRetryAfter = 5 * time.Minute

// retryAfter returns the wait that a reply asks for. It compares a date with the reply's Date, as device clocks are often wrong.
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

// pause delays the client's next request by at least d.
func (c *Client) pause(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if d > max(c.element.pauseLeft(), 0) {
		c.element.notBefore.Store(new(time.Now().Add(d)))
	}
}
