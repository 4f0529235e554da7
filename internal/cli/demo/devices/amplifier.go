package devices

import (
	"net"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// Amplifier is a satellite amplifier that speaks SNMP, to any community.
type Amplifier struct {
	drift
	agent *agent.Agent

	joules   float64
	measured time.Time
}

const (
	amplifierRoot = "1.3.6.1.4.1.32473.1" // under the enterprise number for examples
	transmitting  = 2
)

func amplifierObject(name string, v pdu.Value) pdu.Binding {
	return pdu.Binding{Name: pdu.MustParseOID(amplifierRoot + name), Value: v}
}

// NewAmplifier returns an amplifier that is transmitting.
func NewAmplifier() *Amplifier {
	a := &Amplifier{drift: newDrift(1), measured: time.Now()}
	a.agent, _ = agent.New(agent.NewView( // it fails only for a v3 user
		pdu.Binding{Name: pdu.MustParseOID("1.3.6.1.2.1.1.5.0"), Value: pdu.Octets("Uplink 1")},
		amplifierObject(".3.0", pdu.Int(transmitting)),
		amplifierObject(".4.1.2.1", pdu.Octets("Driver")),
		amplifierObject(".4.1.2.2", pdu.Octets("Final stage")),
	), agent.Options{})
	return a
}

// Serve answers the requests on a socket until it is closed.
func (a *Amplifier) Serve(socket net.PacketConn) error {
	return agent.ServeHandler(socket, func(request string, send func([]byte)) {
		a.measure()
		if reply := a.agent.Answer(request); reply != nil {
			send(reply)
		}
	})
}

// measure brings the readings up to date.
func (a *Amplifier) measure() {
	power, watts, heat := 0.0, 90.0, 0.0
	if mode, _ := a.agent.View().Value(pdu.MustParseOID(amplifierRoot + ".3.0")).Int64(); mode == transmitting {
		load := a.wave(2 * time.Minute)
		power, watts, heat = 51+0.8*load+noise(0.1), 800+60*load, 26+4*load
	}
	now := time.Now()
	a.joules, a.measured = a.joules+watts*now.Sub(a.measured).Seconds(), now
	a.agent.Put(
		pdu.Binding{Name: pdu.SysUpTime, Value: pdu.Uint(pdu.TimeTicks, uint64(uint32(now.Sub(a.since).Milliseconds()/10+6000)))},
		amplifierObject(".1.0", pdu.Int(int64(10*power))),
		amplifierObject(".2.0", pdu.Uint(pdu.Counter32, uint64(uint32(int64(a.joules))))),
		amplifierObject(".4.1.3.1", pdu.Int(int64(35+heat/2))),
		amplifierObject(".4.1.3.2", pdu.Int(int64(35+heat))),
	)
}
