package http_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"testing"

	"github.com/pollux-engine/pollux/drivers/driver/drivertest"
	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/engine"
)

const levelProtocol = `<Protocol><Name>Level</Name>
  <Params>
    <Param id="1"><Name>level</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="3" json="level"/></Param>
    <Param id="2"><Name>level</Name><Type>write</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="3"><Name>reply</Name><Type>read</Type></Param>
    <Param id="4"><Name>password</Name><Type>password</Type></Param>
  </Params>
  <HTTP>
    <Session id="1" loginMethod="credentials"><Connection id="1">
      <Request verb="GET" url="/level?pin={id:4}"/><Response><Content pid="3"/></Response>
    </Connection></Session>
    <Session id="2"><Connection id="1"><Request verb="GET" url="/set?level={id:2}"/></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session></Content></Group>
    <Group id="2"><Content><Session>2</Session></Content></Group>
  </Groups>
  <Triggers><Trigger id="1"><On id="2">parameter</On><Time>change</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>
  <Actions><Action id="1"><On id="2">group</On><Type>execute</Type></Action></Actions>
  <Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>`

func serveLevel(conn net.Conn, d *drivertest.Device) {
	for in := bufio.NewReader(conn); ; {
		request, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		var behaviour drivertest.Behaviour
		level, err := strconv.Atoi(request.URL.Query().Get("level"))
		if err == nil {
			behaviour = d.Write(level)
		} else {
			level, behaviour = d.Read()
		}
		statuses := map[drivertest.Behaviour]int{drivertest.Answer: 200, drivertest.Refuse: 400, drivertest.Deny: 401}
		if status, replies := statuses[behaviour]; replies {
			body := fmt.Sprintf(`{"level": %d}`, level)
			fmt.Fprintf(conn, "HTTP/1.1 %d %s\r\nContent-Length: %d\r\n\r\n%s", status, http.StatusText(status), len(body), body)
		} else if behaviour == drivertest.Garble {
			_, _ = io.WriteString(conn, "\x00?\r\n\r\n")
		}
	}
}

func TestConformance(t *testing.T) {
	drivertest.Run(t, drivertest.Subject{
		Driver: httpdriver.New(), Protocol: levelProtocol, Serve: serveLevel,
		Configure: func(s *engine.Settings) { s.Username, s.Password = "admin", drivertest.Password },
	})
}
