//go:build linux

package cluster_test

import (
	"bytes"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	benchElements = flag.Int("elements", 8000, "the size of the benchmarks' fleet")
	benchWindow   = flag.Duration("window", 10*time.Second, "how long a benchmark measures")
)

// benchFleet is devices with ten changing numbers, each on a port of its own, and the processes that serve to poll them.
type benchFleet struct {
	*testing.B
	elements []string
	polls    atomic.Int64
	lastPoll []atomic.Int64 // in Unix nanoseconds
}

func newBenchFleet(b *testing.B) *benchFleet {
	f := &benchFleet{B: b, lastPoll: make([]atomic.Int64, *benchElements)}
	for i := range *benchElements {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(b, err)
		device := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			f.lastPoll[i].Store(time.Now().UnixNano())
			fmt.Fprintf(w, `{"f0":%d,"f1":%[1]d.1,"f2":2,"f3":3,"f4":%[1]d,"f5":5.5,"f6":6,"f7":7,"f8":%[1]d,"f9":9}`, f.polls.Add(1))
		})}
		go func() { _ = device.Serve(listener) }()
		b.Cleanup(func() { _ = device.Close() })
		f.elements = append(f.elements, fmt.Sprintf("{name: e%d, address: %q}", i, listener.Addr()))
	}
	return f
}

// start runs nodes, of which the first process is NATS; or else separate processes, each with a part of the fleet.
func (f *benchFleet) start(count int, clustered bool) (processes []*node) {
	if clustered {
		nats := &node{t: f.B, name: "nats", dir: f.TempDir()}
		processes = append(processes, nats.launch(asNATS+"="+nats.dir).awaitStart())
	}
	for i := range count {
		n := &node{t: f.B, name: fmt.Sprint("n", i), dir: f.TempDir(), token: token}
		if size := len(f.elements); clustered {
			n.configure("bench.xml", fmt.Sprintf("{nats: %q, node: %s}", processes[0].url, n.name), f.elements)
		} else {
			n.configure("bench.xml", "null", f.elements[i*size/count:(i+1)*size/count])
		}
		processes = append(processes, n.launch().awaitStart())
	}
	for range 2 { // the first rounds open the connections
		f.awaitPolls(time.Now())
	}
	return processes
}

func (f *benchFleet) awaitPolls(since time.Time) {
	for i := range f.lastPoll {
		await(f.B, "a poll", func() bool { return f.lastPoll[i].Load() > since.UnixNano() })
	}
}

// cpu adds up the time that the processes' threads have run.
func (f *benchFleet) cpu(processes []*node) (total time.Duration) {
	for _, p := range processes {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.process.Process.Pid))
		for _, thread := range threads {
			text, err := os.ReadFile(thread)
			require.NoError(f, err)
			nanoseconds, err := strconv.ParseInt(string(bytes.Fields(text)[0]), 10, 64)
			require.NoError(f, err)
			total += time.Duration(nanoseconds)
		}
	}
	return total
}

func (f *benchFleet) megabytes(p *node) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.process.Process.Pid))
	require.NoError(f, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(regexp.MustCompile(`VmRSS:(.*)kB`).FindSubmatch(status)[1])), 64)
	require.NoError(f, err)
	return kilobytes / 1000
}

// BenchmarkPolls gives the CPU of all the processes, NATS among them, for one poll. Run it with -benchtime 1x.
// Four separate processes tell what splitting the work costs from what the cluster does.
func BenchmarkPolls(b *testing.B) {
	for _, setUp := range []struct {
		name        string
		count, nats int
	}{{"single", 1, 0}, {"four-apart", 4, 0}, {"four-nodes", 4, 1}} {
		b.Run(setUp.name, func(b *testing.B) {
			f := newBenchFleet(b)
			processes := f.start(setUp.count, setUp.nats > 0)
			nats := processes[:setUp.nats]
			time.Sleep(20 * time.Second) // each process first fills its stream's memory, and new pages cost CPU
			cpu, natsCPU, polls := f.cpu(processes), f.cpu(nats), f.polls.Load()
			time.Sleep(*benchWindow)
			cpu, natsCPU, polls = f.cpu(processes)-cpu, f.cpu(nats)-natsCPU, f.polls.Load()-polls
			b.ReportMetric(float64(cpu.Microseconds())/float64(polls), "µs/poll")
			b.ReportMetric(float64(natsCPU.Microseconds())/float64(polls), "nats-µs/poll")
			b.ReportMetric(float64(polls)/benchWindow.Seconds(), "polls/s")
			b.ReportMetric(f.megabytes(processes[len(processes)-1]), "MB/node")
		})
	}
}

// BenchmarkTakeOver gives the time from the kill of one of four nodes until every element has been polled again.
func BenchmarkTakeOver(b *testing.B) {
	f := newBenchFleet(b)
	victim := f.start(4, true)[1]
	victim.signal(syscall.SIGKILL)
	killed := time.Now()
	<-victim.exited
	f.awaitPolls(time.Now().Add(time.Second)) // past what was on its way
	b.ReportMetric(time.Since(killed).Seconds(), "s")
}
