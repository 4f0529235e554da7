package port_test

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/port"
)

const basicChallenge = `WWW-Authenticate: Basic realm="r"`

func signed(request port.Request, password string) port.Request {
	request.Username, request.Password = "admin", password
	return request
}

// digestDevice checks signatures strictly.
type digestDevice struct {
	algorithm, qop string
	nonce          string
	count          int
	saysStale      bool
	rotates        bool
}

var digestParam = regexp.MustCompile(`(\w+)=(?:"([^"]*)"|([^\s,]*))`)

func (d *digestDevice) hash(parts ...string) string {
	text := []byte(strings.Join(parts, ":"))
	if strings.HasPrefix(d.algorithm, "SHA-256") {
		return fmt.Sprintf("%x", sha256.Sum256(text))
	}
	return fmt.Sprintf("%x", md5.Sum(text))
}

func (d *digestDevice) valid(r *seen, p map[string]string) bool {
	secret, request := d.hash("admin", "a, b", "pw"), d.hash(r.Method, r.RequestURI)
	if strings.HasSuffix(d.algorithm, "-sess") {
		secret = d.hash(secret, p["nonce"], p["cnonce"])
	}
	if p["qop"] == "auth-int" {
		request = d.hash(r.Method, r.RequestURI, d.hash(r.body))
	}
	want := d.hash(secret, p["nonce"], p["nc"], p["cnonce"], p["qop"], request)
	if d.qop == "" {
		want = d.hash(secret, p["nonce"], request)
	}
	_, opaque := p["opaque"]
	return opaque && p["uri"] == r.RequestURI && p["response"] == want
}

func (d *digestDevice) handle(r *seen) string {
	p := map[string]string{}
	for _, m := range digestParam.FindAllStringSubmatch(r.Header.Get("Authorization"), -1) {
		p[m[1]] = m[2] + m[3]
	}
	valid := d.valid(r, p)
	if valid && p["nonce"] == d.nonce && (d.qop == "" || p["nc"] == fmt.Sprintf("%08x", d.count+1)) {
		if d.count++; d.rotates {
			d.nonce, d.count = d.nonce+"+", 0
			return ok("in", `Authentication-Info: qop=auth, nextnonce="`+d.nonce+`"`)
		}
		return ok("in")
	}
	challenge := fmt.Sprintf(`WWW-Authenticate: Negotiate, Basic realm="Digest", digest Realm="a, b",nonce=%s, opaque="", algorithm=%s, stale=%t`,
		d.nonce, d.algorithm, valid && d.saysStale)
	if d.qop != "" {
		challenge += `, qop="` + d.qop + `"`
	}
	return reply("401 Unauthorized", "", `WWW-Authenticate: Digest realm="x", nonce="y", algorithm=unheard-of`, challenge)
}

func schemes(d *device) string {
	return strings.Join(each(d, func(r *seen) string { return (r.Header.Get("Authorization") + "-")[:1] }), "")
}

func TestDigestIsAnsweredInsideOneRequest(t *testing.T) {
	for _, server := range []digestDevice{
		{algorithm: "MD5"},
		{algorithm: "MD5", qop: "auth", saysStale: true},
		{algorithm: "MD5-sess", qop: "auth-int, auth"},
		{algorithm: "SHA-256", qop: "auth-int"},
		{algorithm: "SHA-256-sess", qop: "auth", saysStale: true},
		{algorithm: "SHA-256", qop: "auth", rotates: true},
	} {
		virtual(t, func(r *rig) {
			server.nonce = "YQ=="
			d := r.device(server.handle)
			c := r.client(d.address)
			for i := range 5 {
				if i == 3 {
					server.nonce, server.count = "Yg==", 0
				}
				response := c.do(signed(write("POST", "/a b?c=d,e", "body"), "pw"))
				assert.Equal(r, "in", response.Body, server)
				assert.True(r, response.Authenticated)
			}
			assert.Equal(r, "-DDDDDD", schemes(d), server)
		})
	}
}

func TestBasicWaitsForAChallengeOnce(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(func(s *seen) string {
			if _, password, _ := s.BasicAuth(); password != "p:é" {
				return reply("401 No", "", basicChallenge)
			}
			return ok("")
		})
		c := r.client(d.address)
		for _, password := range []string{"wrong", "wrong", "p:é", "p:é"} {
			response := c.do(signed(read("/"), password))
			assert.Equal(r, password == "wrong", response.Status == 401)
			assert.True(r, response.Authenticated)
		}
		assert.False(r, c.do(read("/")).Authenticated)
		assert.Equal(r, "-BBBB-", schemes(d))
	})
}

func TestAWrongDigestPasswordIsSentOncePerRequest(t *testing.T) {
	virtual(t, func(r *rig) {
		server := &digestDevice{algorithm: "MD5", qop: "auth"}
		d := r.device(func(s *seen) string {
			if s.Header.Get("Authorization") == "" {
				server.nonce, server.count = server.nonce+"n", 0
			}
			return server.handle(s)
		})
		c := r.client(d.address)
		for _, password := range []string{"wrong", "wrong", "pw", "wrong"} {
			response := c.do(signed(read("/"), password))
			assert.Equal(r, password == "wrong", response.Status == 401)
			assert.True(r, response.Authenticated)
		}
		assert.Equal(r, "-D-D-D-D", schemes(d))
	})
}

func TestChallengesThatEndTheRequest(t *testing.T) {
	refuse := func(challenges ...string) string { return reply("401 No", "", challenges...) }
	const digest = `WWW-Authenticate: Digest realm="r", nonce="n"`
	for name, c := range map[string]struct {
		answers []string
		want    string
	}{
		"none":               {[]string{refuse()}, "--"},
		"an unknown scheme":  {[]string{refuse("WWW-Authenticate: Bearer")}, "--"},
		"always stale":       {[]string{refuse(digest + ", stale=TRUE")}, "-DDD-DDD"},
		"Basic after Digest": {[]string{refuse(digest), refuse(basicChallenge)}, "-D-"},
		"Digest after Basic": {[]string{refuse(basicChallenge), refuse(digest)}, "-BD-D"},
	} {
		virtual(t, func(r *rig) {
			d := r.device(sequence(c.answers...))
			client := r.client(d.address)
			for range 2 {
				assert.Equal(r, 401, client.do(signed(read("/"), "pw")).Status)
			}
			assert.Equal(r, c.want, schemes(d), name)
		})
	}
}

func TestHowSoonBasicGoesOut(t *testing.T) {
	bare, bearer := reply("401 No", ""), reply("401 No", "", "WWW-Authenticate: Bearer")
	digest := reply("401 No", "", `WWW-Authenticate: Digest realm="r", nonce="n"`)
	for _, c := range []struct {
		basic   port.Basic
		answers []string
		want    string
	}{
		{port.BasicWhenRefused, []string{bare, ok("")}, "-BB"},
		{port.BasicWhenRefused, []string{bare}, "-BB"},
		{port.BasicWhenRefused, []string{bearer}, "--"},
		{port.BasicWhenRefused, []string{digest, bare}, "-D-"},
		{port.BasicAtOnce, []string{ok("")}, "BB"},
		{port.BasicAtOnce, []string{reply("401 No", "", basicChallenge)}, "BB"},
		{port.BasicAtOnce, []string{digest, ok("")}, "BDD"},
	} {
		virtual(t, func(r *rig) {
			d, request := r.device(sequence(c.answers...)), signed(read("/"), "pw")
			client := r.client(d.address)
			request.Basic = c.basic
			client.do(request)
			client.do(request)
			assert.Equal(r, c.want, schemes(d), c)
		})
	}
}

func TestTheAuthorsAuthorizationIsKept(t *testing.T) {
	virtual(t, func(r *rig) {
		d, request := r.device(always(reply("401 No", "", basicChallenge))), signed(read("/"), "pw")
		request.Headers = headers("authorization: Token 1")
		assert.False(r, r.client(d.address).do(request).Authenticated)
		assert.Equal(r, "T", schemes(d))
	})
}
