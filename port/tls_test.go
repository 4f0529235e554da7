package port_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/port"
)

var testKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

type certificate tls.Certificate

// newCertificate is self-signed, for 127.0.0.1. edit may change its bytes.
func newCertificate(t *testing.T, edit func(der []byte) []byte) certificate {
	key, err := testKey()
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(0x7f010203), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	if edit != nil {
		der = edit(der)
	}
	return certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

func (c certificate) server() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{tls.Certificate(c)}}
}

func (c certificate) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate[0]})
}

func (c certificate) keyPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(c.PrivateKey.(*rsa.PrivateKey))})
}

func (r *rig) secureClient(settings port.TLS, d *device) client {
	return r.clientWith(port.Settings{TLS: settings}, "https://"+d.address)
}

func TestEachElementsTrustIsItsOwn(t *testing.T) {
	r, c := loopback(t), newCertificate(t, nil)
	d, sum := r.secureDevice(c.server(), echoTarget), sha256.Sum256(c.Certificate[0])
	for _, trusting := range []port.TLS{
		{Insecure: true},
		{CA: append([]byte("\ufeff"), bytes.ReplaceAll(c.pem(), []byte("\n"), []byte("\r\n"))...)},
		{Fingerprint: strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":")},
	} {
		r.secureClient(trusting, d).get("/")
		r.secureClient(trusting, d).get("/")
		assert.Contains(t, r.secureClient(port.TLS{}, d).fails(read("/"), port.TLSFailure).Message, fmt.Sprintf("tls: {fingerprint: %x}", sum))
	}
	assert.Equal(t, []int{1, 1, 3, 3, 5, 5}, d.socketNumbers())
	wrong := port.TLS{Fingerprint: strings.Repeat("0", 64), Insecure: true}
	assert.Contains(t, r.secureClient(wrong, d).fails(read("/"), port.TLSFailure).Message, "not that of tls.fingerprint")
}

func TestDifferentTLSSettingsStillShareOneSocket(t *testing.T) {
	c := newCertificate(t, nil)
	virtual(t, func(r *rig) {
		d := r.secureDevice(c.server(), echoTarget)
		insecure, verified := r.secureClient(port.TLS{Insecure: true}, d), r.secureClient(port.TLS{CA: c.pem()}, d)
		for _, c := range []client{insecure, insecure, verified, insecure} {
			c.get("/")
		}
		assert.Equal(r, []int{1, 1, 2, 3}, d.socketNumbers())
	})
}

func TestOldDevicesNeedLegacyAndTheErrorSaysSo(t *testing.T) {
	r, c := loopback(t), newCertificate(t, nil)
	tls10, rsaExchange := c.server(), c.server()
	tls10.MinVersion, tls10.MaxVersion = tls.VersionTLS10, tls.VersionTLS10
	rsaExchange.MaxVersion, rsaExchange.CipherSuites = tls.VersionTLS12, []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA}
	for _, config := range []*tls.Config{tls10, rsaExchange} {
		d := r.secureDevice(config, echoTarget)
		assert.Contains(t, r.secureClient(port.TLS{CA: c.pem()}, d).fails(read("/"), port.TLSFailure).Message, "tls: {legacy: true}")
		assert.Equal(t, "/", r.secureClient(port.TLS{CA: c.pem(), Legacy: true}, d).get("/"))
	}
}

func TestLegacyIsNotAdvisedWhenItIsOn(t *testing.T) {
	r, c := loopback(t), newCertificate(t, nil)
	onlyRC4 := c.server()
	onlyRC4.MaxVersion, onlyRC4.CipherSuites = tls.VersionTLS12, []uint16{tls.TLS_ECDHE_RSA_WITH_RC4_128_SHA}
	message := r.secureClient(port.TLS{CA: c.pem(), Legacy: true}, r.secureDevice(onlyRC4, echoTarget)).fails(read("/"), port.TLSFailure).Message
	assert.Contains(t, message, "RC4")
	assert.NotContains(t, message, "legacy")
}

func TestANegativeSerialIsAccepted(t *testing.T) {
	r := loopback(t)
	c := newCertificate(t, func(der []byte) []byte {
		return bytes.Replace(der, []byte{2, 4, 0x7f, 1, 2, 3}, []byte{2, 4, 0x8f, 1, 2, 3}, 1)
	})
	parsed, err := x509.ParseCertificate(c.Certificate[0])
	require.NoError(t, err)
	require.Negative(t, parsed.SerialNumber.Sign())
	assert.Equal(t, "/", r.secureClient(port.TLS{CA: c.pem(), Legacy: true}, r.secureDevice(c.server(), echoTarget)).get("/"))
}

func TestAClientCertificateGoesToOwnAddressesOnly(t *testing.T) {
	r, c := loopback(t), newCertificate(t, nil)
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		config := c.server()
		config.ClientAuth, config.MaxVersion = tls.RequireAnyClientCert, version
		d, other := r.secureDevice(config, echoTarget), r.secureDevice(config, echoTarget)
		settings := port.Settings{AllowHosts: []string{other.address}, TLS: port.TLS{CA: c.pem(), Cert: c.pem(), Key: c.keyPEM()}}
		client := r.clientWith(settings, "https://"+d.address)
		assert.Equal(t, "/", client.get("/"))
		assert.Contains(t, client.fails(read("https://"+other.address), port.TLSFailure).Message, "tls: {cert: FILE, key: FILE}")
	}
}

func TestHandshakesThatGoWrong(t *testing.T) {
	virtual(t, func(r *rig) {
		answer := func(text string) *tls.Config {
			return &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
				if text != "" {
					_, _ = hello.Conn.Write([]byte(text))
				}
				silent(&seen{conn: hello.Conn})
				return nil, net.ErrClosed
			}}
		}
		assert.Contains(r, r.secureClient(port.TLS{}, r.secureDevice(answer(ok("")), nil)).fails(read("/"), port.TLSFailure).Message, "http://")
		assert.False(r, r.secureClient(port.TLS{}, r.secureDevice(answer(""), nil)).fails(read("/"), port.Timeout).Sent)
		assert.Equal(r, 20*time.Second, time.Since(r.start))
	})
}
