package poll

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/fleet/config"
)

func TestASilentAgentGetsOneHintAboutTheCommunity(t *testing.T) {
	agent, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer agent.Close()
	for user, hints := range map[string]int{"": 1, "ops": 0} {
		o := Options{Element: config.Element{Name: "poll", Protocol: "snmp-device", Address: agent.LocalAddr().String()}}
		o.Element.Timeout, o.Element.SNMP = config.Duration(20*time.Millisecond), &config.SNMP{}
		if user != "" {
			o.Element.SNMP = &config.SNMP{Version: "3", User: user}
		}
		var stderr strings.Builder
		assert.Equal(t, Failed, Run(t.Context(), o, io.Discard, &stderr))
		assert.Equal(t, hints, strings.Count(stderr.String(), communityHint), stderr.String())
	}
}
