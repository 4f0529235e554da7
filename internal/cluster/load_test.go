//go:build unix

package cluster_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
)

// load keeps setting elements' orders, which are saved and sent to their devices. Each element's orders count up from
// 1.
type load struct {
	*rig
	end     context.CancelFunc
	writers sync.WaitGroup

	mu           sync.Mutex
	acknowledged map[string][]int
	refused      []string
}

func (r *rig) load(through *node, elements []string) *load {
	ctx, end := context.WithCancel(context.Background())
	l, front := &load{rig: r, end: end, acknowledged: map[string][]int{}}, through.as(token)
	r.t.Cleanup(l.stop)
	for _, element := range elements {
		l.writers.Go(func() {
			for order := 1; ctx.Err() == nil; order++ {
				l.note(element, order, front.call("PUT /elements/"+element+"/parameters/order", fmt.Sprintf(`{"value": %d}`, order)))
				l.pace(ctx, element, order)
			}
		})
	}
	l.progress(elements)
	return l
}

// pace waits until an acknowledged order has reached the device, or two polls have, which means that it never will.
// Orders go before polls, so sending them faster than the device takes them would stop all polling.
func (l *load) pace(ctx context.Context, element string, order int) {
	l.mu.Lock()
	taken := slices.Contains(l.acknowledged[element], order)
	l.mu.Unlock()
	polls := l.devices.seen(element).polls
	for taken && !l.devices.hasOrder(element, order) && l.devices.seen(element).polls <= polls+1 && ctx.Err() == nil {
		time.Sleep(checkInterval / 5)
	}
	time.Sleep(checkInterval)
}

func (l *load) note(element string, order int, got reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if got.status == http.StatusOK {
		l.acknowledged[element] = append(l.acknowledged[element], order)
	} else {
		assert.GreaterOrEqual(l.t, got.status, http.StatusInternalServerError, got.text)
		l.refused = append(l.refused, got.text)
	}
}

// progress waits until each element has acknowledged another set.
func (l *load) progress(elements []string) {
	l.t.Helper()
	count := func(element string) int {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.acknowledged[element])
	}
	for _, element := range elements {
		before := count(element)
		await(l.t, "a set of "+element, func() bool { return count(element) > before })
	}
}

func (l *load) stop() {
	l.end()
	l.writers.Wait()
}

// verify checks that no acknowledged set is lost: its value is kept, and its outcome agrees with what the device has got.
func (l *load) verify(n *node) {
	l.t.Helper()
	l.stop()
	for element, orders := range l.acknowledged {
		assert.GreaterOrEqual(l.t, int(n.get("/elements/"+element+"/parameters/order").Get("value").Int()), slices.Max(orders), element)
		for _, order := range orders {
			var write reply
			await(l.t, fmt.Sprintf("the outcome of order %d of %s", order, element), func() bool {
				write = writeOf(n, element, order)
				return write.Exists() && !write.Get("busy").Bool()
			})
			if status := write.Get("status").Str; status != "unknown" {
				assert.Equal(l.t, status != "failed", l.devices.hasOrder(element, order), write.Raw)
			}
		}
	}
}

// writeOf returns the write that set an order.
func writeOf(n *node, element string, order int) reply {
	writes := n.call("GET /writes?limit=25000&element="+element, "")
	return reply{Result: writes.Get(fmt.Sprintf("items.#(value==%d)", order))}
}

// sample returns two elements of each node.
func (p placement) sample(nodes ...*node) (elements []string) {
	for _, n := range nodes {
		on := p.on(n)
		elements = append(elements, on[max(0, len(on)-2):]...)
	}
	return elements
}
