package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing/fstest"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// powerStrip polls a table of outlets and a limit. A set of the limit sends a POST, and then polls again.
const powerStrip = `<Protocol><Name>Power strip</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="2"><Name>limit</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Extract from="1" json="limit"/></Param>
    <Param id="3"><Name>limit</Name><Type>write</Type><Interprete><Type>double</Type></Interprete>
      <Display><Range><Low>0</Low><High>32</High></Range></Display></Param>
    <Param id="100"><Name>outlets</Name><Type>array</Type><Extract from="1" json="outlets"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions></Param>
    <Param id="101"><Name>outlet</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102"><Name>power</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Display><Units>W</Units></Display><Extract json="watts"/></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request verb="GET" url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
    <Session id="2"><Connection id="1"><Request verb="POST" url="/limit/{id:3}"/></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session></Content></Group>
    <Group id="2"><Content><Session>2</Session><Session>1</Session></Content></Group>
  </Groups>
  <Triggers><Trigger id="1"><On id="3">parameter</On><Time>change</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>
  <Actions><Action id="1"><On id="2">group</On><Type>execute</Type></Action></Actions>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>`

// servePowerStrip is the device. It accepts a limit of 10, and rejects one of 20.
func servePowerStrip() http.Handler {
	var limit atomic.Int64
	limit.Store(16)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"limit": %d, "outlets": [{"id": "A1", "watts": 120}, {"id": "A2", "watts": 35.5}]}`, limit.Load())
	})
	mux.HandleFunc("POST /limit/10", func(http.ResponseWriter, *http.Request) { limit.Store(10) })
	mux.HandleFunc("POST /limit/20", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusConflict) })
	return mux
}

// pollPowerStrip does what the package's first example does: it starts an element, and polls the device once.
func pollPowerStrip(handler http.Handler, observer engine.Observer) (element *engine.Element, stop func()) {
	protocol, findings := engine.LoadFS(fstest.MapFS{"protocol.xml": {Data: []byte(powerStrip)}}, "protocol.xml")
	if findings.HasErrors() {
		log.Panic(findings)
	}
	device := httptest.NewServer(handler)
	scripts, ports := qactions.NewPool(qactions.Settings{InProcess: true}), port.NewRegistry(port.Options{})
	poller := engine.New(engine.Options{Scripts: scripts, Ports: ports, Observer: observer})
	element, err := poller.NewElement(engine.Settings{Name: "strip-1", Protocol: protocol, Addresses: []string{device.URL}})
	if err != nil {
		log.Panic(err)
	}
	element.Pause()
	element.RunTimers()
	if err := element.WaitIdle(context.Background()); err != nil {
		log.Panic(err)
	}
	return element, func() {
		poller.Close()
		ports.Close()
		scripts.Close()
		device.Close()
	}
}

// A table is read row by row, or one row by its key. Columns are numbered as in the protocol's ColumnOption idx.
func Example_table() {
	element, stop := pollPowerStrip(servePowerStrip(), nil)
	defer stop()

	outlets, power := element.Protocol().FindParam("outlets"), element.Protocol().FindParam("power")
	element.ScanRows(outlets, 0, func(row engine.Row) bool {
		fmt.Println(row.Key(), row.Reading(power.Column).Display)
		return true // go on to the next row
	})
	element.VisitRow(outlets, "A2", func(row engine.Row) {
		fmt.Println("A2 as a number:", row.Value(power.Column).Float64())
	})
	// Output:
	// A1 120 W
	// A2 35.5 W
	// A2 as a number: 35.5
}

// finalOutcome is an engine.Tracker that passes on a set's final outcome. It needs a buffer of one, since Progress
// must not block.
type finalOutcome chan engine.Outcome

func (c finalOutcome) Progress(outcome engine.Outcome) {
	if outcome.Final {
		c <- outcome
	}
}

func (finalOutcome) BeforeSend(context.Context) error { return nil }

// Set returns once the element has accepted the value, which may be before the device has it. A Tracker gets the
// outcome: here the device confirms the first set, and rejects the second.
func Example_set() {
	element, stop := pollPowerStrip(servePowerStrip(), nil)
	defer stop()

	limit := element.Protocol().FindParam("limit")
	for _, amperes := range []int64{10, 20} {
		done := make(finalOutcome, 1)
		set := engine.Set{Param: limit, Value: value.Int(amperes), User: "ann", Tracker: done}
		if _, err := element.Set(context.Background(), set); err != nil {
			log.Panic(err)
		}
		outcome := <-done
		fmt.Printf("set to %d: %s; the limit is %s\n", amperes, outcome.Status, element.Reading(limit).Display)
	}
	// Output:
	// set to 10: confirmed; the limit is 10
	// set to 20: failed; the limit is 10
}

// failurePrinter is an engine.Observer that prints the cause of each failure.
type failurePrinter struct{}

func (failurePrinter) Failed(e *engine.Element, f engine.Failure) {
	fmt.Println(e.Name(), "failed, cause:", f.Cause) // f.Message has the details, with secrets masked
}

func (failurePrinter) Changed(*engine.Element, []engine.Change)               {}
func (failurePrinter) StateChanged(*engine.Element, engine.State, stream.Seq) {}
func (failurePrinter) Answered(*engine.Element)                               {}

// Errors come in three ways. A mistake in a protocol is a finding. A failed poll goes to the Observer, and leaves its
// values stale. A set that is not accepted returns an error.
func Example_errors() {
	const broken = `<Protocol><Name>Broken</Name>
  <Timers><Timer id="1"><Time>1000</Time><Content><Group>7</Group></Content></Timer></Timers>
</Protocol>`
	_, findings := engine.LoadFS(fstest.MapFS{"broken.xml": {Data: []byte(broken)}}, "broken.xml")
	for _, finding := range findings {
		fmt.Printf("%s:%d: %s\n", finding.File, finding.Line, finding.Code)
	}

	element, stop := pollPowerStrip(http.NotFoundHandler(), failurePrinter{})
	defer stop()
	limit := element.Protocol().FindParam("limit")
	fmt.Println("stale:", element.Reading(limit).Stale)

	_, err := element.Set(context.Background(), engine.Set{Param: limit, Value: value.Int(99)}) // outside its Range
	fmt.Println("refused:", errors.Is(err, engine.ErrRefused))
	// Output:
	// broken.xml:2: unknown-id
	// strip-1 failed, cause: status
	// stale: true
	// refused: true
}
