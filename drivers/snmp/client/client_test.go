package client_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/memconn"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/port"
)

var (
	level    = snmptest.Example("1.0")
	getLevel = pdu.PDU{Kind: pdu.Get, Bindings: pdu.Names(level)}
	v2c      = client.Credentials{Version: pdu.V2c, Community: "reader-4711", WriteCommunity: "writer-4711"}
	ops      = client.User{Name: "ops", Auth: "SHA-256", AuthPassword: "auth-secret", Priv: "AES", PrivPassword: "priv-secret"}
	v3       = client.Credentials{Version: pdu.V3, User: ops}
)

func levelIs(n int64) pdu.List { return pdu.ListOf(pdu.Binding{Name: level, Value: pdu.Int(n)}) }
func setLevel(n int64) pdu.PDU { return pdu.PDU{Kind: pdu.Set, Bindings: levelIs(n)} }

// rig is a client and an agent, joined in memory.
type rig struct {
	t       *testing.T
	client  *client.Client
	options client.Options
	agent   *agent.Agent
	network func(reply []byte, send func([]byte)) // if set, it delivers the agent's replies

	sent     []pdu.Message
	observed []client.Datagram
	sets     int // that the agent has carried out
}

func newRig(t *testing.T, credentials client.Credentials) *rig {
	r := &rig{t: t}
	r.options = client.Options{Timeout: time.Second, Retries: 2, Observe: func(d client.Datagram) { r.observed = append(r.observed, d) }}
	r.replaceAgent("first engine")
	r.client = snmptest.Client(t, "127.0.0.1", func() net.Conn { return memconn.New(r.handle) }, credentials)
	return r
}

func (r *rig) replaceAgent(engineID string) {
	count := func(request, reply pdu.PDU) (pdu.PDU, bool) {
		if request.Kind == pdu.Set {
			r.sets++
		}
		return reply, true
	}
	var err error
	r.agent, err = agent.New(agent.NewView(levelIs(7).Slice()...), agent.Options{Users: []client.User{ops}, EngineID: engineID, Intercept: count})
	require.NoError(r.t, err)
}

func (r *rig) handle(datagram string, send func([]byte)) {
	m, _ := pdu.ParseMessage(datagram)
	r.sent = append(r.sent, m)
	if r.network == nil {
		send(r.agent.Answer(datagram))
		return
	}
	r.network(r.agent.Answer(datagram), send)
}

func (r *rig) expect(request pdu.PDU, want int64) {
	r.t.Helper()
	reply, err := r.client.Do(r.t.Context(), &r.options, request)
	require.NoError(r.t, err)
	assert.Equal(r.t, levelIs(want), reply.Bindings)
}

func (r *rig) fail(request pdu.PDU, cause port.Cause) *port.Error {
	r.t.Helper()
	_, err := r.client.Do(r.t.Context(), &r.options, request)
	failed, ok := errors.AsType[*port.Error](err)
	require.True(r.t, ok, "%v", err)
	assert.Equal(r.t, cause, failed.Cause, failed.Message)
	return failed
}

func inRig(t *testing.T, credentials client.Credentials, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, credentials)) })
}

func silence([]byte, func([]byte)) {}

// changed returns a v2c reply with the value 666, after a change.
func changed(reply []byte, change func(*pdu.Message, *pdu.PDU)) []byte {
	m, _ := pdu.ParseMessage(string(reply))
	p, _ := pdu.Parse(m.Body)
	p.Bindings = levelIs(666)
	change(&m, &p)
	return pdu.AppendMessage(nil, m.Version, m.Community, p)
}

func TestOnlyTheReplyCounts(t *testing.T) {
	inRig(t, v2c, func(t *testing.T, r *rig) {
		r.network = func(reply []byte, send func([]byte)) {
			send(changed(reply, func(_ *pdu.Message, p *pdu.PDU) { p.ID++ }))
			send(changed(reply, func(_ *pdu.Message, p *pdu.PDU) { p.Kind = pdu.Get }))
			send(changed(reply, func(m *pdu.Message, _ *pdu.PDU) { m.Community = "guess" }))
			send(changed(reply, func(m *pdu.Message, _ *pdu.PDU) { m.Version = pdu.V1 }))
			send(changed(reply, func(_ *pdu.Message, p *pdu.PDU) { p.Bindings += "\x30" }))
			send(reply[:len(reply)-1])
			send(nil)
			send(reply)
		}
		r.expect(getLevel, 7)
		var reasons []client.Reason
		for _, d := range r.observed {
			reasons = append(reasons, d.Ignored)
		}
		assert.Equal(t, []client.Reason{
			"", client.OtherID, client.OtherID, client.OtherCommunity, client.OtherVersion, client.NotSNMP, client.NotSNMP, client.NotSNMP, "",
		}, reasons)
		assert.NotContains(t, fmt.Sprint(r.observed), "reader-4711")
	})
}

func TestATimeoutSaysWhatCameInstead(t *testing.T) {
	inRig(t, v2c, func(t *testing.T, r *rig) {
		r.network = func(reply []byte, send func([]byte)) {
			send(changed(reply, func(m *pdu.Message, _ *pdu.PDU) { m.Community = "guess" }))
		}
		assert.Contains(t, r.fail(getLevel, port.Timeout).Message, "ignored, because it has another community")
		assert.Len(t, r.sent, 3)
	})
}

func TestASlowReplyAnswersTheRetry(t *testing.T) {
	for _, credentials := range []client.Credentials{v2c, v3} {
		inRig(t, credentials, func(t *testing.T, r *rig) {
			r.expect(getLevel, 7)
			r.sent = nil
			r.network = func(reply []byte, send func([]byte)) {
				time.AfterFunc(1500*time.Millisecond, func() { send(reply) })
				r.network = silence
			}
			r.expect(getLevel, 7)
			require.Len(t, r.sent, 2)
			assert.Equal(t, r.sent[0], r.sent[1])
		})
	}
}

func TestASetGoesOutOnce(t *testing.T) {
	for _, credentials := range []client.Credentials{v2c, v3} {
		inRig(t, credentials, func(t *testing.T, r *rig) {
			r.expect(setLevel(1), 1)
			assert.Equal(t, credentials.WriteCommunity, r.sent[len(r.sent)-1].Community)
			r.network, r.sent = silence, nil
			assert.True(t, r.fail(setLevel(2), port.Timeout).Sent)
			assert.Len(t, r.sent, 1)
			assert.Equal(t, 2, r.sets)
		})
	}
}

func TestASetThatDidNotGoOutSaysSo(t *testing.T) {
	inRig(t, v3, func(t *testing.T, r *rig) {
		r.network = silence
		r.options.BeforeSend = func(context.Context) error { panic("discovery is not the Set") }
		assert.False(t, r.fail(setLevel(2), port.Timeout).Sent)
	})
	inRig(t, v2c, func(t *testing.T, r *rig) {
		huge := pdu.ListOf(pdu.Binding{Name: level, Value: pdu.Octets(strings.Repeat("x", 70_000))})
		assert.False(t, r.fail(pdu.PDU{Kind: pdu.Set, Bindings: huge}, port.BadRequest).Sent)
		assert.Empty(t, r.sent)
	})
}

func TestAnErrorStatusNamesItsObject(t *testing.T) {
	request := pdu.PDU{Bindings: pdu.Names(pdu.SysUpTime, level)}
	assert.NoError(t, client.StatusError(request, pdu.PDU{}))
	assert.EqualError(t, client.StatusError(request, pdu.PDU{Status: pdu.NotWritable, Index: 2}), "the agent answered notWritable for 1.3.6.1.4.1.32473.1.0")
	assert.EqualError(t, client.StatusError(request, pdu.PDU{Status: 99, Index: 3}), "the agent answered error status 99 for 1.3.6.1.2.1.1.3.0 and 1 more")
}

func TestV3DiscoversOnceAndFollowsTheAgentsClock(t *testing.T) {
	inRig(t, v3, func(t *testing.T, r *rig) {
		for range 5 {
			r.expect(getLevel, 7)
			time.Sleep(time.Hour)
		}
		assert.Len(t, r.sent, 6)
		assert.Equal(t, levelIs(7), r.observed[len(r.observed)-1].PDU.Bindings, "the viewer gets the plain PDU")
	})
}

func TestV3CarriesOutASetOnceAcrossAChangeOfTheAgent(t *testing.T) {
	for name, change := range map[string]func(*rig){
		"a restart":                      func(r *rig) { r.agent.Restart(2) },
		"a boot counter that stays at 1": func(r *rig) { r.agent.Restart(1) },
		"a boot counter that goes back":  func(r *rig) { r.agent.Restart(0) },
		"a new engine id":                func(r *rig) { r.replaceAgent("second engine") },
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, v3, func(t *testing.T, r *rig) {
				time.Sleep(time.Hour)
				r.expect(getLevel, 7)
				change(r)
				r.expect(setLevel(3), 3)
				assert.Equal(t, 1, r.sets)
			})
		})
	}
}

func TestV3DiscoversAnewAfterSilence(t *testing.T) {
	inRig(t, v3, func(_ *testing.T, r *rig) {
		r.expect(getLevel, 7)
		r.replaceAgent("second engine")
		r.network = func(reply []byte, send func([]byte)) {
			if r.sent[len(r.sent)-1].EngineID != "first engine" {
				send(reply)
			}
		}
		_ = r.fail(getLevel, port.Timeout)
		r.expect(getLevel, 7)
	})
}

func TestTwoDevicesMayShareAnEngineID(t *testing.T) {
	inRig(t, v3, func(t *testing.T, first *rig) {
		time.Sleep(time.Hour)
		second := newRig(t, v3)
		for range 3 {
			first.expect(getLevel, 7)
			second.expect(getLevel, 7)
		}
		assert.Equal(t, []int{4, 4}, []int{len(first.sent), len(second.sent)})
	})
}

// wrongUsers are variants of ops, by what the failure must say.
var wrongUsers = map[string]client.User{
	"unknown user":     {Name: "other", Auth: "SHA-256", AuthPassword: "auth-secret", Priv: "AES", PrivPassword: "priv-secret"},
	"wrong digest":     {Name: "ops", Auth: "SHA-256", AuthPassword: "other-secret", Priv: "AES", PrivPassword: "priv-secret"},
	"decryption error": {Name: "ops", Auth: "SHA-256", AuthPassword: "auth-secret", Priv: "AES", PrivPassword: "other-secret"},
}

func TestV3NamesWhatIsWrongWithTheCredentials(t *testing.T) {
	for want, user := range wrongUsers {
		inRig(t, client.Credentials{Version: pdu.V3, User: user}, func(t *testing.T, r *rig) {
			message := r.fail(getLevel, client.Auth).Message
			assert.Contains(t, message, want)
			assert.NotContains(t, message, "secret")
		})
	}
	inRig(t, client.Credentials{Version: pdu.V3, User: client.User{Name: "ops"}}, func(t *testing.T, r *rig) {
		assert.Contains(t, r.fail(getLevel, client.Auth).Message, "unsupported security level")
	})
}

func TestAnOutageAfterDiscoveryIsNoAuthFailure(t *testing.T) {
	for answered := range 2 {
		inRig(t, v3, func(_ *testing.T, r *rig) {
			r.network = func(reply []byte, send func([]byte)) {
				if len(r.sent) == 1 || answered == 1 && len(r.sent) == 5 {
					send(reply)
				}
			}
			_ = r.fail(getLevel, port.Timeout)
		})
	}
}

func TestV3IgnoresAReplyThatIsNotSigned(t *testing.T) {
	inRig(t, v3, func(t *testing.T, r *rig) {
		r.expect(getLevel, 7)
		plain, err := client.User{Name: "ops"}.Localize("first engine")
		require.NoError(t, err)
		keys, err := ops.Localize("first engine")
		require.NoError(t, err)
		r.network = func(reply []byte, send func([]byte)) {
			m, _ := pdu.ParseMessage(string(reply))
			body, _ := keys.Open(m)
			body.Bindings = levelIs(666)
			forged, _ := plain.Seal(usm.Header{ID: m.ID}, body)
			send(forged)
			send(reply)
		}
		r.expect(getLevel, 7)
		assert.Equal(t, client.OtherUser, r.observed[len(r.observed)-2].Ignored)
	})
}

func TestRequestsFromSeveralGoroutinesGoOneAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, err := agent.New(agent.NewView(levelIs(7).Slice()...), agent.Options{Users: []client.User{ops}, Delay: time.Second})
		require.NoError(t, err)
		c, options := snmptest.Client(t, "127.0.0.1", a.Dial, v3), &client.Options{}
		_, err = c.Do(t.Context(), options, getLevel)
		require.NoError(t, err)
		start := time.Now()
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				_, err := c.Do(t.Context(), options, getLevel)
				assert.NoError(t, err)
			})
		}
		all.Wait()
		assert.Equal(t, 4*time.Second, time.Since(start))
	})
}

func TestAReplyMayComeFromAnotherAddress(t *testing.T) {
	a, err := agent.New(agent.NewView(levelIs(7).Slice()...), agent.Options{})
	require.NoError(t, err)
	in, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer in.Close()
	out, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer out.Close()
	go func() {
		buffer := make([]byte, 1500)
		if size, from, err := in.ReadFrom(buffer); err == nil {
			_, _ = out.WriteTo(a.Answer(string(buffer[:size])), from)
		}
	}()
	reply, err := snmptest.Client(t, in.LocalAddr().String(), nil, v2c).Do(t.Context(), &client.Options{Timeout: time.Minute}, getLevel)
	require.NoError(t, err)
	assert.Equal(t, levelIs(7), reply.Bindings)
}
