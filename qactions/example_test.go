package qactions_test

import (
	"context"
	"fmt"
	"testing/fstest"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// printer is as much of a Host as this script needs. The engine's elements are complete ones.
type printer struct{ qactions.Host }

func (printer) Value(*protocols.Param) value.Value { return value.Text(`{"fahrenheit": 104}`) }
func (printer) MostRows() int                      { return 0 }
func (printer) Linked(*protocols.Param) bool       { return false }

func (printer) Set(p *protocols.Param, v value.Value) error {
	fmt.Println(p.Name, "=", v)
	return nil
}

func Example() {
	// main starts with qactions.ServeIfWorker().
	protocol, findings := protocols.LoadFS(fstest.MapFS{"protocol.xml": {Data: []byte(`
		<Protocol><Name>Thermometer</Name><Type>virtual</Type>
		  <Params>
		    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
		    <Param id="2"><Name>celsius</Name><Type>read</Type></Param>
		  </Params>
		  <QActions><QAction id="1" encoding="javascript" triggers="1">
		    const reply = JSON.parse(protocol.getParameter("reply"));
		    protocol.setParameter("celsius", (reply.fahrenheit - 32) / 1.8);
		  </QAction></QActions>
		</Protocol>`)}}, "protocol.xml", qactions.Check)
	if protocol == nil {
		fmt.Println(findings)
		return
	}
	pool := qactions.NewPool(qactions.Settings{})
	defer pool.Close()

	call := &qactions.Call{Program: qactions.Compile(protocol), QAction: protocol.QActions[0], Trigger: protocol.ParamByID(1), Host: printer{}}
	if _, err := pool.Run(context.Background(), call); err != nil {
		fmt.Println(err)
	}
	// Output: celsius = 40
}
