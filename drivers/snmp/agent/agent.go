// Package agent simulates an SNMP agent: it serves and sets a list of bindings, over a real socket or in memory.
package agent

import (
	"cmp"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// defaultMaxReply leaves room in a datagram for the headers.
const defaultMaxReply = 60_000

// Options say how an agent behaves. With the zero value it answers any community, and no v3 user.
type Options struct {
	Communities []string   // those that it answers; nil means any
	Users       []usm.User // see client.User
	EngineID    string     // random by default
	MaxReply    int        // the most bytes of bindings in a reply

	// RowStatus lists the RowStatus columns. Setting one to 4 or 5 creates a row, and setting it to 6 deletes the row.
	RowStatus []pdu.OID

	// Intercept, if set, sees each request with its reply. It returns the reply to send, or false for silence.
	// It may call the agent's methods.
	Intercept func(request, reply pdu.PDU) (pdu.PDU, bool)
	Delay     time.Duration // before each reply
}

// Agent is safe for concurrent use.
type Agent struct {
	options Options
	users   map[string]user

	mu     sync.Mutex
	view   View
	engine usm.Engine
}

type user struct {
	keys  *usm.Keys
	level pdu.Flags
}

// New returns an agent that serves a view. It fails only for an invalid user.
func New(view View, o Options) (*Agent, error) {
	o.MaxReply = cmp.Or(o.MaxReply, defaultMaxReply)
	engine := usm.Engine{ID: cmp.Or(o.EngineID, "\x80\x00\x00\x00\x04"+rand.Text()[:12]), Boots: 1, Started: time.Now()}
	a := &Agent{options: o, users: map[string]user{}, view: view, engine: engine}
	for _, u := range o.Users {
		if err := u.Check(); err != nil {
			return nil, err
		}
		keys, err := u.Localize(engine.ID)
		if err != nil {
			return nil, err
		}
		a.users[u.Name] = user{keys, u.Level()}
	}
	return a, nil
}

// View returns what the agent serves now.
func (a *Agent) View() View {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.view
}

// Replace makes the agent serve another view.
func (a *Agent) Replace(view View) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.view = view
}

// Put changes or adds some values.
func (a *Agent) Put(bindings ...pdu.Binding) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.view = a.view.With(bindings...)
}

// AddRowStatus adds columns to Options.RowStatus.
func (a *Agent) AddRowStatus(columns ...pdu.OID) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.options.RowStatus = slices.Concat(a.options.RowStatus, columns)
}

// Restart sets the v3 engine's clock to zero, and its boot counter to boots.
func (a *Agent) Restart(boots int32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.engine.Boots, a.engine.Started = boots, time.Now()
}

// Answer returns the datagram that answers a request, or nil if there is none.
func (a *Agent) Answer(datagram string) []byte {
	m, ok := pdu.ParseMessage(datagram)
	if !ok {
		return nil
	}
	if m.Version == pdu.V3 {
		return a.answerV3(m)
	}
	request, ok := pdu.Parse(m.Body)
	if !ok || a.options.Communities != nil && !slices.Contains(a.options.Communities, m.Community) {
		return nil
	}
	reply, ok := a.Respond(m.Version, request)
	if !ok {
		return nil
	}
	return pdu.AppendMessage(make([]byte, 0, len(reply.Bindings)+64), m.Version, m.Community, reply)
}

func (a *Agent) answerV3(m pdu.Message) []byte {
	a.mu.Lock()
	engine := a.engine
	a.mu.Unlock()
	u := a.users[m.User]
	body, refusal := engine.Accept(m, u.keys, u.level)
	if refusal != "" {
		if m.Flags&pdu.Reportable == 0 {
			return nil
		}
		report, _ := engine.Report(m, u.keys, refusal) // a report always encodes
		return report
	}
	request := body.PDU
	reply, ok := a.Respond(pdu.V3, request)
	if !ok {
		return nil
	}
	header := engine.Header(m.ID, u.level)
	body.PDU = reply
	sealed, err := u.keys.Seal(header, body)
	if err != nil { // the view has a value that gosnmp cannot encode
		body.PDU = request.Reply(pdu.GenErr, 0, "")
		sealed, _ = u.keys.Seal(header, body)
	}
	return sealed
}

// Respond returns the reply to a request whose credentials have been accepted, or false if there is none.
func (a *Agent) Respond(version pdu.Version, request pdu.PDU) (pdu.PDU, bool) {
	var reply pdu.PDU
	switch {
	case request.Kind == pdu.Set:
		reply = a.set(version, request)
	case request.Kind == pdu.Get || request.Kind == pdu.GetNext:
		reply = a.View().get(version, request, a.options.MaxReply)
	case request.Kind == pdu.GetBulk && version != pdu.V1:
		reply = a.View().getBulk(request, a.options.MaxReply)
	default:
		return pdu.PDU{}, false
	}
	if a.options.Intercept != nil {
		return a.options.Intercept(request, reply)
	}
	return reply, true
}
