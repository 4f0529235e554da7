//go:build unix

package cluster_test

import (
	"fmt"
	"net/http"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"
)

// credential is an administrator's token, and a session that was opened with it.
type credential struct{ token, cookie string }

func newCredential(n *node, name string) credential {
	token := n.expect(http.StatusCreated, "POST /tokens", `{"name": "`+name+`", "role": "administrator"}`).Get("token").Str
	return credential{token, n.as("").expect(http.StatusOK, "POST /session", `{"token": "`+token+`"}`).header.Get("Set-Cookie")}
}

// assertRefused tries all that a credential could do on a node, side by side.
func (c credential) assertRefused(n *node, elements []string) {
	var calls sync.WaitGroup
	refused := func(caller *node, line, body string, headers ...string) {
		calls.Go(func() {
			got := caller.call(line, body, headers...)
			assert.Equal(n.t, http.StatusUnauthorized, got.status, "%s: %.200s", line, got.text)
		})
	}
	for _, element := range elements {
		refused(n.as(c.token), "PUT /elements/"+element+"/parameters/note", `{"value": "revoked"}`)
	}
	refused(n.as(c.token), "POST /tokens", `{"name": "another", "role": "administrator"}`)
	refused(n.as(c.token), "GET /users", "")
	refused(n.as(""), "GET /audit", "", "Cookie", c.cookie)
	calls.Wait()
}

func TestNoNodeHonoursARevokedCredential(t *testing.T) {
	freeze, thaw := func(n *node) { n.signal(syscall.SIGSTOP) }, func(n *node) { n.signal(syscall.SIGCONT) }
	pull, plug := func(n *node) { n.cable.pull() }, func(n *node) { n.cable.plug() }
	for name, c := range map[string]struct {
		lease         string
		fail, restore func(*node)
	}{
		"frozen within its lease":  {longLease, freeze, thaw},
		"frozen beyond its lease":  {shortLease, freeze, thaw},
		"cut off within its lease": {longLease, pull, plug},
		"cut off beyond its lease": {shortLease, pull, plug},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, longLease)
			a := r.start("a")[0]
			revoked, kept := newCredential(a, "revoked"), newCredential(a, "kept")
			victim := r.nodeWithLease("b", c.lease).launch().awaitStart()
			elements := r.awaitPlacement(a, victim).sample(a, victim)

			c.fail(victim)
			if c.lease == shortLease {
				r.awaitPlacement(a)
			}
			a.expect(http.StatusNoContent, "DELETE /tokens/revoked", "")
			c.restore(victim)
			await(t, "the node to heal", func() bool {
				revoked.assertRefused(victim, elements)
				return victim.as(kept.token).call("GET /elements/"+elements[0], "").status == http.StatusOK
			})
			victim.as("").expect(http.StatusUnauthorized, "POST /session", `{"token": "`+revoked.token+`"}`)
		})
	}
}

func TestANodeThatIsCutOffAcceptsOnlyItsOwnToken(t *testing.T) {
	r := newRig(t, shortLease)
	a := r.start("a")[0]
	stored := newCredential(a, "stored")
	stream := a.as(stored.token).follow("/elements/" + r.elements[0] + "/stream")

	a.cable.pull()
	stored.assertRefused(a, r.elements[:1])
	assert.False(t, stream(func(gjson.Result) bool { return false }), "its feeds end")
	refusal := a.as("").expect(http.StatusUnauthorized, "POST /session", fmt.Sprintf(`{"token": %q}`, stored.token))
	assert.Equal(t, "Credentials cannot be checked", refusal.Get("title").Str, "the console keeps its session")
	assert.Contains(t, refusal.Get("detail").Str, "NATS")
	assert.False(t, a.get("/cluster").Get("connected").Bool())

	a.cable.plug()
	await(t, "the session", func() bool {
		return a.as("").call("GET /elements", "", "Cookie", stored.cookie).status == http.StatusOK
	})
}

func TestAFeedOnANodeThatIsCutOffShowsNothingAfterARevocation(t *testing.T) {
	r := newRig(t, longLease)
	nodes := r.start("a", "b")
	a, victim := nodes[0], nodes[1]
	element := r.awaitPlacement(nodes...).on(victim)[0]
	live := victim.as(newCredential(a, "revoked").token).follow("/elements/" + element + "/live")

	victim.cable.pull()
	a.expect(http.StatusNoContent, "DELETE /tokens/revoked", "")
	polls := r.devices.seen(element).polls
	r.awaitPolls(element)
	r.awaitPolls(element)
	victim.cable.plug()
	assert.False(t, live(func(event gjson.Result) bool { return int(event.Get(`#(name=="polls").value`).Int()) > polls }))
}
