//go:build unix

package cluster_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	nats "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/natstest"
)

// BenchmarkAlarmPaging reads all active alarms through the API in default pages, from one Pollux and from two nodes.
// The time for each alarm must not grow with their number.
func BenchmarkAlarmPaging(b *testing.B) {
	for _, nodes := range []int{1, 2} {
		for _, count := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("nodes=%d/alarms=%d", nodes, count), func(b *testing.B) {
				front := startWithAlarms(b, nodes, count)
				for b.Loop() {
					require.Equal(b, count, countAlarms(front))
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/alarm")
			})
		}
	}
}

// startWithAlarms returns a node of a fleet that has been paused with so many alarms.
func startWithAlarms(b *testing.B, nodes, count int) (front *node) {
	const devices = 20
	rows := make([]string, count/devices)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id": "port-%d", "errors": 5}`, i)
	}
	reply := `{"level": 20, "ports": [` + strings.Join(rows, ",") + `]}`
	var elements []string
	for i := range devices {
		device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) }))
		b.Cleanup(device.Close)
		elements = append(elements, fmt.Sprintf("{name: e%d, address: %q}", i, device.URL))
	}
	url := natstest.Start(b, nats.Options{}).ClientURL()
	for i := range nodes {
		cluster := "null"
		front = (&node{t: b, name: fmt.Sprint("n", i), dir: b.TempDir(), token: token})
		if nodes > 1 {
			cluster = fmt.Sprintf("{nats: %q, node: %s, lease: %s}", url, front.name, longLease)
		}
		front.configure("../fleet/fleettest/sensor.xml", cluster, elements)
		front.launch().awaitStart()
	}
	await(b, "the alarms", func() bool { return countAlarms(front) == count })
	for i := range devices {
		front.expect(http.StatusOK, fmt.Sprintf("POST /elements/e%d/pause", i), "")
	}
	front.get("/alarms/history?limit=1") // which waits for the disk
	return front
}

func countAlarms(n *node) (count int) {
	for cursor := ""; ; {
		page := n.get("/alarms?cursor=" + cursor)
		count += int(page.Get("items.#").Int())
		cursor = page.Get("next").Str
		if cursor == "" {
			return count
		}
	}
}
