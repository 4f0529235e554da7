package simulator

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/memconn"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// device implements driver.Device.
type device struct {
	options driver.DeviceOptions
	fault   Fault
	agent   *agent.Agent

	mu        sync.Mutex // held while a request is answered
	rules     []Rule
	answered  int
	listening bool          // on a real socket, where each request is printed
	before    agent.View    // the values before the current request
	delay     time.Duration // of the current request
}

// NewDevice returns an agent without values that answers any community, and the given v3 users.
func NewDevice(options driver.DeviceOptions, users []usm.User) (driver.Device, error) {
	fault, known := ParseFault(options.Fault)
	if !known {
		return nil, fmt.Errorf("cannot be %q; use %s", options.Fault, Faults)
	}
	d := &device{options: options, fault: fault}
	var err error
	d.agent, err = agent.New(agent.View{}, agent.Options{Users: users, Intercept: d.intercept})
	return d, err
}

func (d *device) Add(encoded driver.Replies) error {
	var replies Replies
	if err := json.Unmarshal(encoded.Data, &replies); err != nil {
		return fmt.Errorf("the replies are not those of an SNMP agent: %w", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.agent.Replace(replies.Apply(d.agent.View()))
	for _, column := range replies.RowStatus.bindings() {
		d.agent.AddRowStatus(column.Name)
	}
	d.rules = append(replies.Rules, d.rules...)
	return nil
}

func (d *device) Network() string { return "udp" }

func (d *device) Dial() (net.Conn, error) { return memconn.New(d.handle), nil }

func (d *device) Serve(ctx context.Context, listen string, ready func(address string)) error {
	socket, err := new(net.ListenConfig).ListenPacket(ctx, d.Network(), listen)
	if err != nil {
		return err
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	d.mu.Lock()
	d.listening = true
	d.mu.Unlock()
	ready("snmp://" + socket.LocalAddr().String())
	return agent.ServeHandler(socket, d.handle)
}

func (d *device) handle(datagram string, send func([]byte)) {
	d.mu.Lock()
	d.before, d.delay = d.agent.View(), 0
	reply := d.agent.Answer(datagram)
	delay := cmp.Or(d.options.Delay, d.delay)
	d.mu.Unlock()
	switch {
	case reply == nil:
	case delay > 0:
		time.AfterFunc(delay, func() { send(reply) })
	default:
		send(reply)
	}
}

// intercept applies the rules to a reply, and reports the request. The agent calls it while handle holds the mutex.
func (d *device) intercept(request, reply pdu.PDU) (pdu.PDU, bool) {
	answer := driver.Answer{Request: describeRequest(request)}
	var rule Rule
	if i := slices.IndexFunc(d.rules, func(r Rule) bool { return r.Request.Matches(answer.Request) }); i >= 0 {
		rule = d.rules[i]
	}
	d.answered++
	if d.answered%max(d.options.Every, 1) == 0 {
		rule.Fault = cmp.Or(d.fault, rule.Fault)
	}
	d.delay, answer.Outcome = rule.Delay, cmp.Or(string(rule.Fault), reply.Status.String())
	answers := true
	if rule.Fault != "" {
		d.agent.Replace(d.before) // a Set that fails changes nothing
		reply, answers = rule.Fault.reply(request)
	} else if request.Kind == pdu.Get {
		answer.Missing = d.missing(request)
	}
	if d.listening {
		answer.Request = summarizeRequest(request)
	}
	d.options.Answered(answer)
	return reply, answers
}

func (d *device) missing(get pdu.PDU) (missing []driver.Request) {
	for b := range get.Bindings.All() {
		if d.before.Value(b.Name).Type.Absent() {
			missing = append(missing, driver.Request{Method: get.Kind.String(), Target: b.Name.String()})
		}
	}
	return missing
}
