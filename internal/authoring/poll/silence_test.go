package poll

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/port"
)

func TestAPollGivesUpOnADeviceThatHasNeverAnswered(t *testing.T) {
	var groups, list strings.Builder
	for id := range 50 {
		fmt.Fprintf(&groups, `<Group id="%d"><Content><Session>1</Session></Content></Group>`, id+1)
		fmt.Fprintf(&list, "<Group>%d</Group>", id+1)
	}
	p, findings := engine.LoadFS(fstest.MapFS{"p.xml": {Data: fmt.Appendf(nil, `<Protocol><Name>P</Name>
		<HTTP><Session id="1"><Connection id="1"><Request verb="GET" url="/"/></Connection></Session></HTTP><Groups>%s</Groups>
		<Timers><Timer id="1"><Time>1000</Time><Content>%s</Content></Timer></Timers></Protocol>`, &groups, &list)}}, "p.xml")
	require.NotNil(t, p, findings)
	for _, answersOnce := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			answers := answersOnce
			ports := port.NewRegistry(port.Options{Dial: func(context.Context, string, string) (net.Conn, error) {
				client, server := net.Pipe()
				go func(answers bool) {
					if _, err := server.Read(make([]byte, 1000)); err == nil && answers {
						_, _ = io.WriteString(server, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
					}
					_, _ = io.Copy(io.Discard, server)
				}(answers)
				answers = false
				return client, nil
			}})
			defer ports.Close()
			start := time.Now()
			result, err := Once(t.Context(), engine.Options{Ports: ports}, engine.Settings{Protocol: p, Addresses: []string{"127.0.0.1"}}, nil)
			require.NoError(t, err)
			if answersOnce {
				assert.Len(t, result.Errors, 49)
				return
			}
			assert.Less(t, time.Since(start), maxSilence+15*time.Second)
			assert.Contains(t, result.Errors[len(result.Errors)-1].Message, "has not answered for 30s")
		})
	}
}
