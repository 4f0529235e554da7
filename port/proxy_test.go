package port_test

import (
	"crypto/tls"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/port"
)

func TestTheEnvironmentsProxyIsIgnored(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://127.0.0.9:3128")
	virtual(t, func(r *rig) {
		r.names["device"] = []string{"127.0.0.1"}
		r.deviceAt("127.0.0.1:80", echoTarget)
		r.client("device").get("/")
		assert.Equal(r, []string{"127.0.0.1:80"}, r.dials)
	})
}

func TestAPlainProxyKeepsTheDevicesQueue(t *testing.T) {
	for name, queue := range map[string]string{"known": "127.0.0.2:81", "known-to-the-proxy": "known-to-the-proxy:81"} {
		virtual(t, func(r *rig) {
			r.names["known"] = []string{"127.0.0.2"}
			proxy, request, shown := r.device(echoTarget), read("/a?b"), &tap{}
			request.Tap = shown
			assert.Equal(r, "http://"+name+":81/a?b", r.clientWith(port.Settings{Proxy: "u:p%40@" + proxy.address}, name+":81").do(request).Body)
			assert.Equal(r, []string{"Basic dTpwQA=="}, proxy.headers("Proxy-Authorization"))
			assert.NotContains(r, shown.heads[0], "Proxy")
			assert.Equal(r, []string{queue}, r.queueAddresses())
		})
	}
}

func TestHTTPSGoesThroughATunnel(t *testing.T) {
	c := newCertificate(t, nil)
	onPipesAndSockets(t, func(r *rig) {
		behind := &device{handle: echoTarget}
		proxy := r.device(func(s *seen) string {
			if s.Header.Get("Proxy-Authorization") == "" {
				return reply("407 Who", "sign in") + hangUp
			}
			_, _ = io.WriteString(s.conn, "HTTP/1.0 200 Connected\r\n\r\n")
			behind.serve(tls.Server(s.conn, c.server()), s.socket)
			return hangUp
		})
		settings := port.Settings{Proxy: proxy.address, TLS: port.TLS{CA: c.pem()}}
		failure := r.clientWith(settings, "https://127.0.0.1:1").fails(write("POST", "/", ""), port.Refused)
		assert.Contains(r, failure.Message, "407 Who")
		assert.False(r, failure.Sent)

		settings.Proxy = "http://u:p@" + proxy.address
		client := r.clientWith(settings, "https://127.0.0.1:1")
		assert.Equal(r, "/1/2", client.get("/1")+client.get("/2"))
		assert.Equal(r, []string{"CONNECT 127.0.0.1:1", "CONNECT 127.0.0.1:1"}, proxy.lines())
		assert.Equal(r, []string{"", ""}, behind.headers("Proxy-Authorization"))
	})
}
