package port

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// TLS is how a client verifies its devices' certificates, and which one it presents. The zero value verifies against the system's authorities.
type TLS struct {
	CA, Cert, Key []byte // PEM
	Fingerprint   string // SHA-256 of the device's certificate, in hex; it replaces the checks of authority and name
	Insecure      bool   // accept any certificate
	Legacy        bool   // also offer TLS 1.0 and 1.1, RSA key exchange and 3DES
}

type profileKey [sha256.Size]byte

// tlsProfile is shared by clients with equal settings, which can then share a connection.
type tlsProfile struct {
	key    profileKey
	users  int // guarded by Registry.mu
	own    *tls.Config
	others func() *tls.Config
}

func (p *tlsProfile) config(own bool) *tls.Config {
	if own {
		return p.own
	}
	return p.others()
}

func (r *Registry) openProfile(t TLS) (*tlsProfile, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%x %x %x %q %t %t", t.CA, t.Cert, t.Key, t.Fingerprint, t.Insecure, t.Legacy))
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.profiles[key]
	if p == nil {
		own, err := t.forDevice()
		if err != nil {
			return nil, err
		}
		p = &tlsProfile{key: key, own: own, others: sync.OnceValue(t.forOthers)}
		r.profiles[key] = p
	}
	p.users++
	return p, nil
}

func (r *Registry) closeProfile(p *tlsProfile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.users--
	if p.users == 0 {
		delete(r.profiles, p.key)
	}
}

func (t TLS) base() *tls.Config {
	// Some devices ask for the client's certificate by renegotiating.
	config := &tls.Config{InsecureSkipVerify: t.Insecure, Renegotiation: tls.RenegotiateOnceAsClient}
	if t.Legacy {
		config.MinVersion = tls.VersionTLS10
		// Without the post-quantum key share, whose size breaks old stacks.
		config.CurvePreferences = []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521}
		for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
			if !strings.Contains(suite.Name, "RC4") {
				config.CipherSuites = append(config.CipherSuites, suite.ID)
			}
		}
	}
	return config
}

func (t TLS) forDevice() (*tls.Config, error) {
	config := t.base()
	if len(t.CA) > 0 {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(withoutBOM(t.CA)) {
			return nil, errors.New("tls.ca holds no PEM certificate")
		}
	}
	if len(t.Cert) > 0 || len(t.Key) > 0 {
		key := t.Key
		if len(key) == 0 { // one file may hold both
			key = t.Cert
		}
		pair, err := tls.X509KeyPair(withoutBOM(t.Cert), withoutBOM(key))
		if err != nil {
			return nil, fmt.Errorf("tls.cert and tls.key are not a PEM certificate and its unencrypted key: %w", err)
		}
		// The certificate is offered whichever authorities the device lists, since devices get that list wrong.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	if t.Fingerprint != "" {
		want, err := hex.DecodeString(strings.NewReplacer("sha256", "", ":", "", " ", "").Replace(strings.ToLower(t.Fingerprint)))
		if err != nil || len(want) != sha256.Size {
			return nil, errors.New("tls.fingerprint is not a SHA-256 fingerprint: expected 64 hexadecimal digits, with or without colons")
		}
		config.InsecureSkipVerify = t.Insecure || len(t.CA) == 0
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if got := fingerprint(state.PeerCertificates[0]); got != hex.EncodeToString(want) {
				return wrongFingerprint(got)
			}
			return nil
		}
	}
	return config, nil
}

// forOthers is for allowed hosts: they get no client certificate, are not pinned, and may have a public authority.
func (t TLS) forOthers() *tls.Config {
	config := t.base()
	if len(t.CA) > 0 {
		var err error
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		config.RootCAs.AppendCertsFromPEM(withoutBOM(t.CA))
	}
	return config
}

func withoutBOM(pem []byte) []byte { return bytes.TrimPrefix(pem, []byte("\ufeff")) }

func fingerprint(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.Raw)
	return hex.EncodeToString(sum[:])
}

type wrongFingerprint string

func (got wrongFingerprint) Error() string {
	return "its certificate has the fingerprint " + string(got) + ", not that of tls.fingerprint"
}

// isAlert reports whether the device ended the connection with a TLS alert. crypto/tls does not export their type.
func isAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error"
}

// tlsFailure explains a failed handshake. It may be retried if the device only closed the connection.
func tlsFailure(peer string, err error, otherwise string) *Error {
	failed := failure(TLSFailure, "TLS with %s failed: %s; %s", peer, strings.TrimPrefix(reason(err).Error(), "tls: "), tlsAdvice(err, otherwise))
	_, broken := errors.AsType[syscall.Errno](err)
	failed.transient = broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	return failed
}

// tlsAdvice names the setting that would help, or gives the other advice.
func tlsAdvice(err error, otherwise string) string {
	unverified, isUnverified := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isUnverified:
		pin := "trust this certificate with tls: {fingerprint: " + fingerprint(unverified.UnverifiedCertificates[0]) + "}"
		if errors.As(err, new(x509.UnknownAuthorityError)) {
			pin += ", its authority with tls: {ca: FILE}"
		}
		return pin + " or any with tls: {insecure: true}"
	case errors.As(err, new(wrongFingerprint)):
		return "update the setting if the certificate was replaced"
	case errors.As(err, new(tls.RecordHeaderError)):
		return "if the device speaks plain HTTP, start its address with http://"
	case strings.Contains(err.Error(), "negative serial"):
		return "run with GODEBUG=x509negativeserial=1"
	case isAlert(err) && strings.Contains(err.Error(), "certificate"):
		return "the device wants a client certificate that it trusts: set tls: {cert: FILE, key: FILE}"
	case isAlert(err):
		return otherwise + "; if it wants a client certificate, tls: {cert: FILE, key: FILE}"
	}
	return otherwise
}

// handshakeAdvice is for a handshake that has failed for no reason that its error shows.
func handshakeAdvice(config *tls.Config) string {
	if config.MinVersion == tls.VersionTLS10 { // Legacy is on
		return "if the device has only SSL 3, DHE or RC4, update its firmware or put a gateway that speaks those before it"
	}
	return "if the device is old, set tls: {legacy: true}"
}
