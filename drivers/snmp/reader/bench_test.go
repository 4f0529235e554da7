package reader_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/reader"
)

// benchTable returns a table of 10 columns, and its cells.
func benchTable(rows int) (table reader.Table, cells []pdu.Binding) {
	table.Repetitions = 25
	for column := 1; column <= 10; column++ {
		table.Columns = append(table.Columns, snmptest.Example("2.1.%d", column))
		for row := 1; row <= rows; row++ {
			b := cell(column, fmt.Sprint(row), fmt.Sprintf("name-%04d", row))
			if column > 3 {
				b.Value = pdu.Uint(pdu.Counter64, uint64(row)<<(4*column))
			}
			cells = append(cells, b)
		}
	}
	return table, cells
}

// overLoopback runs a benchmark in each version. Its times include the agent's, whose replies fit one Ethernet frame.
func overLoopback(b *testing.B, cells []pdu.Binding, run func(*testing.B, reader.Exchange)) {
	user := client.User{Name: "ops", Auth: "SHA-256", AuthPassword: "auth-secret", Priv: "AES", PrivPassword: "priv-secret"}
	a, err := agent.New(agent.NewView(cells...), agent.Options{Users: []client.User{user}, MaxReply: 1400})
	require.NoError(b, err)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(b, err)
	defer socket.Close()
	go func() { _ = a.Serve(socket) }()
	for _, credentials := range []client.Credentials{snmptest.Community(pdu.V2c), {Version: pdu.V3, User: user}} {
		b.Run(credentials.Version.String(), func(b *testing.B) {
			b.ReportAllocs()
			run(b, exchangeWith(b, snmptest.Client(b, socket.LocalAddr().String(), nil, credentials)))
		})
	}
}

func convertAll(b *testing.B, values []pdu.Value) {
	for _, v := range values {
		if _, err := convert.Read(v, convert.Unspecified); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkGet(b *testing.B) {
	_, cells := benchTable(2)
	var names []pdu.OID
	for _, c := range cells[:11] {
		names = append(names, c.Name)
	}
	overLoopback(b, cells, func(b *testing.B, exchange reader.Exchange) {
		scalars, into := reader.NewScalars(names...), make([]pdu.Value, 0, len(names))
		for b.Loop() {
			values, err := scalars.Get(exchange, into)
			require.NoError(b, err)
			convertAll(b, values)
		}
	})
}

func BenchmarkWalk(b *testing.B) {
	for _, rows := range []int{48, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			table, cells := benchTable(rows)
			overLoopback(b, cells, func(b *testing.B, exchange reader.Exchange) {
				var walk reader.Walk
				var sizer reader.Sizer
				for b.Loop() {
					walk.Start(table, &sizer)
					require.NoError(b, walk.Finish(exchange))
					for row := range walk.Rows() {
						convertAll(b, row.Cells)
					}
				}
			})
		})
	}
}
