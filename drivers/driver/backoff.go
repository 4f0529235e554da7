package driver

import "time"

// Credentials that a device has refused are not sent for a while, so that the account is not locked out.
const (
	firstAuthDelay = 30 * time.Second
	maxAuthDelay   = time.Hour
)

// Backoff is the wait before credentials are tried again. The zero value does not wait.
type Backoff struct {
	Until time.Time
	delay time.Duration
}

// Extend starts a wait that is twice as long as the one before.
func (b *Backoff) Extend(now time.Time) {
	b.delay = min(max(2*b.delay, firstAuthDelay), maxAuthDelay)
	b.Until = now.Add(b.delay)
}
