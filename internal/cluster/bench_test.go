//go:build linux

package cluster_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/bench/farm"
	"github.com/pollux-engine/pollux/internal/bench/meter"
	"github.com/pollux-engine/pollux/internal/bench/workload"
)

// warmUp lets each process fill its stream's memory, as new pages cost CPU.
const warmUp = 25 * time.Second

var window = flag.Duration("window", 25*time.Second, "how long a benchmark measures; a process collects its garbage about every 25 s")

// benchFleet is devices that are polled every second.
type benchFleet struct {
	workload.Workload
	way   workload.Way
	grown bool // each node joins when those before it poll the whole fleet
}

func fleetOf(name string, devices, rows int) benchFleet {
	return benchFleet{way: workload.Extract, Workload: workload.Workload{
		Name: name, Devices: devices, Period: time.Second, Format: workload.JSON, Rows: rows, Numbers: 7,
	}}
}

// polled is a workload's devices, and the processes that serve to poll them. Those share one core, and the devices another.
type polled struct {
	*testing.B
	farm      *farm.Farm
	processes []*meter.Process // NATS is the first of several
}

// poll starts one Pollux, or several nodes.
func poll(b *testing.B, w benchFleet, count int) *polled {
	devices, err := farm.Start(w.Workload)
	require.NoError(b, err)
	p, protocol := &polled{B: b, farm: devices}, filepath.Join(b.TempDir(), "protocol.xml")
	b.Cleanup(p.stop)
	require.NoError(b, os.WriteFile(protocol, []byte(w.Protocol(w.way)), 0o600))
	var elements []string
	for i, url := range devices.Live {
		elements = append(elements, fmt.Sprintf("{name: e%d, address: %q}", i, url))
	}
	nats := &node{t: b, name: "nats", dir: b.TempDir()}
	if count > 1 {
		p.launch(nats, asNATS+"="+nats.dir).awaitStart()
	}
	var nodes []*node
	for i := range count {
		n, cluster := &node{t: b, name: fmt.Sprint("n", i), dir: b.TempDir()}, "null"
		if count > 1 {
			cluster = fmt.Sprintf("{nats: %q, node: %s}", nats.url, n.name)
		}
		n.configure(protocol, cluster, elements)
		nodes = append(nodes, p.launch(n))
		if w.grown {
			n.awaitStart()
		}
	}
	for _, n := range nodes {
		n.awaitStart()
	}
	p.awaitPolls()
	return p
}

func (p *polled) launch(n *node, environment ...string) *node {
	process, err := meter.Start(n.command(environment...), meter.Poller)
	require.NoError(p, err)
	p.processes = append(p.processes, process)
	return n
}

func (p *polled) stop() {
	for _, process := range p.processes {
		process.Kill()
	}
	p.farm.Close()
}

func (p *polled) replies() []int {
	counts, err := p.farm.Replies()
	require.NoError(p, err)
	return counts
}

// awaitPolls returns when every device has been polled once more.
func (p *polled) awaitPolls() {
	before := p.replies()
	await(p.B, "every device to be polled", func() bool {
		for device, count := range p.replies() {
			if count == before[device] {
				return false
			}
		}
		return true
	})
}

// usage is what has been done and used.
type usage struct {
	polls     int
	cpu, nats time.Duration
}

// addTo adds all that has been used so far, or with a sign of -1 takes it away.
func (p *polled) addTo(u *usage, sign int) {
	for _, count := range p.replies() {
		u.polls += sign * count
	}
	for i, process := range p.processes {
		used, err := process.Usage()
		require.NoError(p, err)
		u.cpu += time.Duration(sign) * used.CPU
		if i == 0 && len(p.processes) > 1 {
			u.nats += time.Duration(sign) * used.CPU
		}
	}
}

func (u *usage) perPoll(cpu time.Duration) float64 {
	return float64(cpu.Microseconds()) / float64(u.polls)
}

// compare measures one Pollux and four nodes at the same time, since a machine's speed changes from one minute to the next
// by more than they differ. Each side is started first once: of two equal ones, the first has been seen to cost 9% more.
func compare(b *testing.B, w benchFleet) (one, four *usage) {
	used := map[int]*usage{1: {}, 4: {}}
	for _, order := range [][2]int{{1, 4}, {4, 1}} {
		sides := [2]*polled{poll(b, w, order[0]), poll(b, w, order[1])}
		time.Sleep(warmUp)
		for i, side := range sides {
			side.addTo(used[order[i]], -1)
		}
		time.Sleep(*window)
		for i, side := range sides {
			side.addTo(used[order[i]], 1)
		}
		for _, side := range sides {
			side.stop()
		}
	}
	for _, u := range used {
		require.InEpsilon(b, 2*float64(w.Devices)*window.Seconds()/w.Period.Seconds(), u.polls, 0.02, "the polls that were due")
	}
	return used[1], used[4]
}

// BenchmarkPolls gives the CPU for a poll of one Pollux, and of four nodes with their NATS. Run it with -benchtime 1x.
func BenchmarkPolls(b *testing.B) {
	scripts, grown := fleetOf("scripts", 8000, 0), fleetOf("grown", 8000, 0)
	scripts.way, grown.grown = workload.QAction, true
	for _, c := range []benchFleet{fleetOf("status", 8000, 0), scripts, fleetOf("tables", 2000, 100), grown, fleetOf("small", 1000, 0)} {
		b.Run(c.Name, func(b *testing.B) {
			one, four := compare(b, c)
			b.ReportMetric(one.perPoll(one.cpu), "one-µs/poll")
			b.ReportMetric(four.perPoll(four.cpu), "four-µs/poll")
			b.ReportMetric(four.perPoll(four.nats), "nats-µs/poll")
			b.ReportMetric(100*(four.perPoll(four.cpu)/one.perPoll(one.cpu)-1), "%-added")
		})
	}
}

// BenchmarkTakeOver gives the time from the kill of one of four nodes until every element has been polled again.
func BenchmarkTakeOver(b *testing.B) {
	four := poll(b, fleetOf("status", 8000, 0), 4)
	time.Sleep(warmUp)
	killed := time.Now()
	four.processes[1].Kill()
	time.Sleep(time.Second) // past what was on its way
	four.awaitPolls()
	b.ReportMetric(time.Since(killed).Seconds(), "s")
}
