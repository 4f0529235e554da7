package protocols_test

import (
	"fmt"
	"testing/fstest"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

func Example() {
	files := fstest.MapFS{"pdu.xml": {Data: []byte(`<Protocol>
  <Name>PDU</Name>
  <Params>
    <Param id="1" trendng="true">
      <Name>voltage</Name><Type>read</Type>
      <Interprete><Type>double</Type><Sequence>div:1000</Sequence></Interprete>
      <Display><Units>V</Units><Decimals>2</Decimals></Display>
    </Param>
  </Params>
</Protocol>`)}}

	protocol, findings := protocols.LoadFS(files, "pdu.xml")
	for _, finding := range findings {
		fmt.Println(finding)
	}
	voltage := protocol.ParamByName("voltage")
	reading, _, _ := voltage.Interpret(value.Text("12126"), nil)
	fmt.Println(reading, "is shown as", voltage.Format(reading))
	// Output:
	// pdu.xml:4:19: warning: unknown attribute trendng on <Param> is ignored; did you mean trending? [unknown-attribute]
	// 12.126 is shown as 12.13 V
}
