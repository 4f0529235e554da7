package reader_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/reader"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
)

func exchangeWith(t testing.TB, c *client.Client) reader.Exchange {
	options, ctx := &client.Options{Timeout: 20 * time.Second}, t.Context()
	return func(request pdu.PDU) (pdu.PDU, error) { return c.Do(ctx, options, request) }
}

func TestAWalkOfSnmpdAgreesWithSnmpwalk(t *testing.T) {
	address := snmptest.FreeAddress(t)
	snmptest.Snmpd(t, address)
	// sysORTable, and the access tables at the end of the MIB view. Their values do not change.
	for _, root := range []string{"1.3.6.1.2.1.1.9", "1.3.6.1.6.3.16"} {
		printed, err := snmptest.Command(t, "snmpwalk", "-On", "-v2c", "-c", "public", "-t", "20", address, root).Output()
		require.NoError(t, err)
		want, err := recording.Read("snmpwalk", bytes.NewReader(printed))
		require.NoError(t, err)
		for version, repetitions := range map[pdu.Version]int{pdu.V1: 0, pdu.V2c: 25} {
			exchange := exchangeWith(t, snmptest.Client(t, address, nil, snmptest.Community(version)))
			got, err := reader.Subtree(exchange, pdu.MustParseOID(root), repetitions)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}
