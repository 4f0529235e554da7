package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func storesHeader(id int, key string, pid int) string {
	header := fmt.Sprintf(`<Response><Headers><Header key="%s" pid="%d"/></Headers>`, key, pid)
	return strings.Replace(get(id, "/", 0), "<Response>", header, 1)
}

func sendsHeader(id int, key string, pid int) string {
	return session(id, exchange("GET", "/next", fmt.Sprintf(`<Headers><Header key="%s" pid="%d"/></Headers>`, key, pid), 0))
}

func TestARepeatedHeaderIsStoredAsLines(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, header: "X-Fault: fan, left\r\nX-Other: 1\r\nx-fault: door\r\n"})
		e := r.run(text(1, "faults"), storesHeader(1, "X-Fault", 1), sendsHeader(2, "X-Fault", 1), group(1, 1, 2), timer(1, hourly, 1))
		assert.Equal(t, "fan, left\r\ndoor", e.get("faults"))
		assert.Equal(t, "/", d.targets(), "its lines must not become headers of a request")
		assert.Equal(t, "request", r.causes())
	})
}

func TestStoredCookiesGoBackInOneHeader(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, header: "Set-Cookie: a=1\r\nSet-Cookie: b=2\r\n"})
		r.run(text(1, "jar"), storesHeader(1, "Set-Cookie", 1), sendsHeader(2, "cookie", 1), group(1, 1, 2), timer(1, hourly, 1))
		require.Equal(t, "/ /next", d.targets())
		assert.Equal(t, []string{"a=1; b=2"}, d.received()[1].header["Cookie"])
	})
}

func TestAddressParametersListEveryConnection(t *testing.T) {
	for kind, want := range map[string][2]string{
		`<Type>http</Type>`:                    {"127.0.0.1:1", "127.0.0.1"},
		`<Type advanced="http">http</Type>`:    {"127.0.0.1:1;127.0.0.1:2", "127.0.0.1;127.0.0.1"},
		`<Type advanced="http">virtual</Type>`: {"127.0.0.1:2", "127.0.0.1"},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
			e := r.run(kind, param(1, "addresses", "ip", "string", nil), param(2, "hosts", "pollingip", "string", nil))
			assert.Equal(t, want, [2]string{e.get("addresses"), e.get("hosts")}, kind)
		})
	}
}

func TestTimersWithOneRandomRangeStartTogether(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		random := func(id int) string {
			return strings.Replace(timer(id, hourly, id), "<Time>", `<Time initial="random=10:300">`, 1)
		}
		began := time.Now()
		r.run(pages(1, 2), random(1), random(2))
		pass(301 * time.Second)
		require.Equal(t, "/1 /2", d.targets())
		first, second := d.received()[0].at, d.received()[1].at
		assert.Equal(t, first, second)
		assert.GreaterOrEqual(t, first.Sub(began), 10*time.Second)
	})
}

func TestEachValueOfARepeatedSecretHeaderIsMasked(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, header: "X-Code: first-leak\r\nX-Code: second-leak\r\n"})
		e := r.run(text(1, "code", asPassword), storesHeader(1, "X-Code", 1), group(1, 1), timer(1, hourly, 1))
		events, err := json.Marshal(e.Stream().Events(0, 0))
		require.NoError(t, err)
		assert.Contains(t, string(events), "X-Code")
		assert.NotContains(t, string(events), "leak")
	})
}
