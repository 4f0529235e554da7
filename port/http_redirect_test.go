package port_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/port"
)

func moved(status, location string, headers ...string) string {
	return reply(status+" Moved", "", append(headers, "Location: "+location)...)
}

func TestARedirectOfAWrite(t *testing.T) {
	for status, want := range map[string]string{"301": "GET /done", "302": "GET /done", "303": "GET /done", "307": "PUT /done x", "308": "PUT /done x"} {
		virtual(t, func(r *rig) {
			d, request := r.device(sequence(moved(status, "done#top", "Set-Cookie: sid=1"), ok(""))), write("PUT", "/set?token=1", "x")
			request.Headers = headers("Content-Type: a/b", "X-Token: 1")
			response := r.client(d.address).do(request)
			assert.Equal(r, []string{"PUT /set?token=1 x", want}, d.lines())
			header := d.got()[1].Header
			assert.Equal(r, []string{"sid=1", "1", ""}, []string{header.Get("Cookie"), header.Get("X-Token"), header.Get("Referer")})
			assert.Equal(r, want != "GET /done", header.Get("Content-Type") != "")
			assert.Equal(r, "http://"+d.address+"/done", response.URL())
			assert.True(r, response.Redirected)
		})
	}
}

func TestAFailureAfterARedirectNeverRepeatsTheFirstRequest(t *testing.T) {
	virtual(t, func(r *rig) {
		d, request := r.device(sequence(moved("303", "/done", "Connection: close"), hangUp, ok(""))), write("POST", "/set", "x")
		request.Resend = true
		r.client(d.address).do(request)
		assert.Equal(r, []string{"POST /set x", "GET /done", "GET /done"}, d.lines())
	})
}

func TestAGetWriteIsNotRedirectedToItself(t *testing.T) {
	for answer, want := range map[string]int{
		moved("302", "/reboot"):                    1,
		moved("303", "/reboot", "Set-Cookie: a=1"): 1,
		moved("302", "/reboot", "Set-Cookie: a=1"): 2,
	} {
		virtual(t, func(r *rig) {
			d := r.device(always(answer))
			assert.Equal(r, 3, r.client(d.address).do(write("GET", "/reboot", "")).Status/100)
			assert.Len(r, d.got(), want)
		})
	}
}

func TestRedirectsThatAreNotFollowed(t *testing.T) {
	virtual(t, func(r *rig) {
		d, kept := r.device(always(moved("302", "/"))), read("/")
		kept.KeepRedirect = true
		assert.Equal(r, 302, r.client(d.address).do(kept).Status)
		assert.Contains(r, r.client(d.address).fails(read("/"), port.Blocked).Message, "more than 10 times")
		assert.Len(r, d.got(), 1+11)
		assert.Equal(r, 302, r.client(r.device(always(reply("302 Found", ""))).address).do(read("/")).Status)
	})
}

func TestLocationsAreResolved(t *testing.T) {
	for location, want := range map[string]string{
		"c d?é": "/a/c%20d?%C3%A9", "../c;x=%2F": "/c;x=%2F", "?z": "/a/b?z", "//127.0.0.1": "/", "http://127.0.0.1:80/x#y": "/x",
	} {
		virtual(t, func(r *rig) {
			d := r.deviceAt("127.0.0.1:80", sequence(moved("302", location), ok("")))
			r.client(d.address).get("/a/b?q")
			assert.Equal(r, want, d.got()[1].RequestURI)
		})
	}
}

func TestOtherHostsAreBlocked(t *testing.T) {
	virtual(t, func(r *rig) {
		for _, elsewhere := range []string{"http://127.0.0.1:1/?token=hunter2", "https://127.0.0.2:9000/", "//localhost:9000", "ftp://127.0.0.1/", "mailto:hunter2"} {
			failure := r.client(r.device(always(moved("307", elsewhere))).address).fails(write("POST", "/", "x"), port.Blocked)
			assert.NotContains(r, failure.Message, "hunter2")
		}
		assert.Contains(r, r.client("127.0.0.1").fails(read("http://127.0.0.1:1/"), port.Blocked).Message, "add 127.0.0.1:1 to allow_hosts")
		assert.Len(r, r.dials, 5)
	})
}

func TestAllows(t *testing.T) {
	c := loopback(t).clientWith(port.Settings{AllowHosts: []string{"Any", "one:81", "https://exact"}}, "own:8080", "https://secure")
	for at, want := range map[string]bool{
		"own:8080": true, "https://own:8443": true, "own:8081": false, "sub.own:8080": false, "http://secure:443": false, "secure": false,
		"any:1": true, "one:81": true, "https://one:81": true, "one": false, "https://exact": true, "exact": false, "https://exact:444": false,
	} {
		assert.Equal(t, want, c.Allows(address(t, at)), at)
	}
}

func TestAnAllowedHostGetsNoSecrets(t *testing.T) {
	virtual(t, func(r *rig) {
		other := r.device(always(reply("401 No", "", basicChallenge, "Set-Cookie: sid=planted")))
		d := r.device(sequence(reply("401 No", "", basicChallenge), moved("307", "http://"+other.address+"/x", "Set-Cookie: sid=1"), ok("")))
		c, request := r.clientWith(port.Settings{AllowHosts: []string{other.address}}, d.address), signed(write("POST", "/", "secret"), "pw")
		request.Headers = headers("X-Auth-Token: secret")
		assert.False(r, c.do(request).Authenticated)
		request.URL = "http://" + other.address + "/direct"
		c.do(request)
		c.get("/")

		assert.Equal(r, []string{"POST /x", "POST /direct secret"}, other.lines())
		assert.Equal(r, []string{"", "secret"}, other.headers("X-Auth-Token"))
		assert.Equal(r, []string{"", "", "", ""}, append(other.headers("Cookie"), other.headers("Authorization")...))
		assert.Equal(r, "sid=1", d.headers("Cookie")[2])
	})
}

func TestAnUpgradeToHTTPSKeepsTheWrite(t *testing.T) {
	r := loopback(t)
	secure := r.secureDevice(newCertificate(t, nil).server(), sequence(reply("401 No", "", basicChallenge), ok("")))
	plain := r.device(always(moved("301", "https://"+secure.address+"/set")))
	response := r.clientWith(port.Settings{TLS: port.TLS{Insecure: true}}, plain.address).do(signed(write("POST", "/set", "x"), "pw"))
	assert.Equal(t, 200, response.Status)
	assert.Equal(t, []string{"POST /set x", "POST /set x"}, secure.lines())
}
