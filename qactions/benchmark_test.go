package qactions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// sink is a host that holds one reply and counts what is written, so that only the scripts' cost is measured.
type sink struct {
	qactions.Host
	reply   value.Value
	written atomic.Int64
}

func (s *sink) Value(*protocols.Param) value.Value { return s.reply }
func (*sink) MostRows() int                        { return 0 }
func (*sink) Linked(*protocols.Param) bool         { return false }

func (s *sink) Set(*protocols.Param, value.Value) error {
	s.written.Add(1)
	return nil
}

func (s *sink) WriteRows(_ *protocols.Param, cells []value.Value, _ bool) error {
	s.written.Add(int64(len(cells)))
	return nil
}

// workload is a reply of ten fields a row, with the script that stores it.
type workload struct {
	params, script, reply string
	values                int64
}

func newWorkload(rows int, xml bool) workload {
	fields := strings.Fields("id name state inOctets utilization speed outOctets temperature mtu inPackets")
	each := func(separator string, item func(i int, field string) string) string {
		var items []string
		for i, field := range fields {
			items = append(items, item(i, field))
		}
		return strings.Join(items, separator)
	}
	var columns, objects, elements []string
	for i, field := range fields {
		columns = append(columns, param(101+i, field, []string{"string", "double"}[min(i/3, 1)]))
	}
	for row := range rows {
		cell := func(i int) any {
			if i < 3 {
				return fmt.Sprintf("%s-%04d", fields[i], row)
			}
			return []any{73_000_000_000 + 7919*row, float64(row) / 4, 1000 + row}[i%3]
		}
		objects = append(objects, "{"+each(",", func(i int, field string) string {
			text, _ := json.Marshal(cell(i))
			return fmt.Sprintf("%q:%s", field, text)
		})+"}")
		elements = append(elements, "<row>"+each("", func(i int, field string) string { return fmt.Sprintf("<%s>%v</%[1]s>", field, cell(i)) })+"</row>")
	}
	w := workload{params: table(100, "rows", columns...), values: int64(rows * len(fields))}
	switch {
	case rows == 1:
		w.params, w.reply = strings.Join(columns, ""), objects[0]
		w.script = "const d = JSON.parse(protocol.getParameter(1));" +
			each("", func(i int, field string) string { return fmt.Sprintf("protocol.setParameter(%d, d.%s);", 101+i, field) })
	case xml:
		w.reply = "<rows>" + strings.Join(elements, "") + "</rows>"
		w.script = `protocol.fillArray(100, XML.parse(protocol.getParameter(1)).findAll("/rows/row").map(r => [` +
			each(",", func(_ int, field string) string { return `r.find("` + field + `").text` }) + "]));"
	default:
		w.reply = "[" + strings.Join(objects, ",") + "]"
		w.script = "protocol.fillArray(100, JSON.parse(protocol.getParameter(1)).map(r => [" +
			each(",", func(_ int, field string) string { return "r." + field }) + "]));"
	}
	return w
}

// BenchmarkRun times runs that arrive in bursts, as a fleet's polls do. Pinned to one core (taskset -c 0),
// the time is what parent and worker spend together.
func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name        string
		burst, rows int
		xml         bool
	}{
		{"fields", 200, 1, false},
		{"fields-alone", 1, 1, false},
		{"json-table", 20, 100, false},
		{"xml-table", 20, 100, true},
		{"json-10k-rows", 1, 10_000, false},
		{"json-100k-rows", 1, 100_000, false},
	} {
		b.Run(c.name+"/process", func(b *testing.B) { newWorkload(c.rows, c.xml).measure(b, c.burst, false) })
		b.Run(c.name+"/in-process", func(b *testing.B) { newWorkload(c.rows, c.xml).measure(b, c.burst, true) })
	}
}

func (w workload) measure(b *testing.B, burst int, inProcess bool) {
	c := load(b, files(param(1, "reply", "string")+param(10, "out", "string")+w.params, scripts(w.script)))
	pool, host := newPool(b, qactions.Settings{InProcess: inProcess, RequestResult: time.Minute}), &sink{reply: value.Text(w.reply)}
	call := qactions.Call{Program: c.program, QAction: c.QActions[0], Trigger: c.ParamByID(1), Host: host}
	run := func() {
		if _, err := pool.Run(context.Background(), &call); err != nil {
			b.Error(err)
		}
	}
	run()
	b.ReportAllocs()
	b.ResetTimer()
	for left := b.N; left > 0; left -= burst {
		var runs sync.WaitGroup
		for range min(left, burst) {
			runs.Go(run)
		}
		runs.Wait()
	}
	require.Equal(b, int64(b.N+1)*w.values, host.written.Load())
}
