package trap

import (
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
)

// maxEngines is how many engines' keys a subscription keeps. A device has one, but a pattern may match many devices.
const maxEngines = 1024

// keyCache holds a user's keys for the engines that send traps. Making keys can take milliseconds, and a sender may name
// any engine. So after some engines whose messages were not authentic, it tries only one new engine a second.
type keyCache struct {
	user usm.User

	mu        sync.Mutex
	confirmed map[string]*usm.Keys
	candidate *usm.Keys // the latest, until a message confirms it
	failures  *rate.Limiter
}

// find returns the keys for an engine, or nil.
func (c *keyCache) find(engineID string, now time.Time) *usm.Keys {
	c.mu.Lock()
	defer c.mu.Unlock()
	if keys := c.confirmed[engineID]; keys != nil {
		return keys
	}
	if c.candidate != nil && c.candidate.EngineID() == engineID {
		return c.candidate
	}
	if c.failures == nil {
		c.failures = rate.NewLimiter(1, 16)
	}
	if !usm.ValidEngineID(engineID) || c.candidate != nil && !c.failures.AllowN(now, 1) {
		return nil
	}
	c.candidate, _ = c.user.Localize(engineID) // it is nil after an error
	return c.candidate
}

// confirm notes that keys have opened a message.
func (c *keyCache) confirm(keys *usm.Keys) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.candidate != keys {
		return
	}
	if c.confirmed == nil || len(c.confirmed) == maxEngines {
		c.confirmed = map[string]*usm.Keys{}
	}
	c.confirmed[keys.EngineID()], c.candidate = keys, nil
}
