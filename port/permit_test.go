package port_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/port"
)

// permitted returns a rig on sockets whose permit is refused once it has been given so many times.
func permitted(t *testing.T, left *atomic.Int32) *rig {
	r := &rig{T: t, registry: port.NewRegistry(port.Options{Permit: func() error {
		if left.Add(-1) < 0 {
			return errors.New("no lease")
		}
		return nil
	}})}
	t.Cleanup(r.registry.Close)
	return r
}

func TestNothingLeavesWithoutThePermit(t *testing.T) {
	var left atomic.Int32
	r := permitted(t, &left)
	d := r.device(echoTarget)
	c := r.client(d.address)
	for given := range int32(3) { // before the connection, after it, and before the request
		left.Store(given)
		failure := c.fails(read("/new"), port.Blocked)
		assert.False(t, failure.Sent)
		assert.Contains(t, failure.Message, "no lease")
	}
	left.Store(3)
	assert.Equal(t, "/allowed", c.get("/allowed"))
	c.fails(read("/reused"), port.Blocked)
	assert.Len(t, d.got(), 1)
}

func TestSeverEndsARequestInFlight(t *testing.T) {
	var left atomic.Int32
	left.Store(3)
	r := permitted(t, &left)
	d := r.device(func(s *seen) string {
		r.registry.Sever()
		return silent(s)
	})
	assert.True(t, r.client(d.address).fails(write("POST", "/reboot", ""), port.Closed).Sent)
	assert.Len(t, d.got(), 1)
}
