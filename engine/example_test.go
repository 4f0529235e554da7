package engine_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing/fstest"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/qactions"
)

const thermometer = `<Protocol><Name>Thermometer</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="2"><Name>temperature</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Display><Units>°C</Units></Display><Extract from="1" json="celsius"/></Param>
  </Params>
  <HTTP><Session id="1"><Connection id="1">
    <Request verb="GET" url="/status"/><Response><Content pid="1"/></Response>
  </Connection></Session></HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>`

func Example() {
	device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"celsius": 41.5}`)
	}))
	defer device.Close()

	protocol, findings := engine.LoadFS(fstest.MapFS{"protocol.xml": {Data: []byte(thermometer)}}, "protocol.xml")
	if findings.HasErrors() {
		log.Panic(findings)
	}
	scripts, ports := qactions.NewPool(qactions.Settings{InProcess: true}), port.NewRegistry(port.Options{})
	defer scripts.Close()
	defer ports.Close()
	poller := engine.New(engine.Options{Scripts: scripts, Ports: ports})
	defer poller.Close()

	element, err := poller.NewElement(engine.Settings{Name: "rack-1", Protocol: protocol, Addresses: []string{device.URL}})
	if err != nil {
		log.Panic(err)
	}
	element.Pause() // Start would poll every ten seconds
	element.RunTimers()
	if err := element.WaitIdle(context.Background()); err != nil {
		log.Panic(err)
	}
	fmt.Println(element.Reading(protocol.FindParam("temperature")).Display)
	// Output: 41.5 °C
}
