package config

import (
	"bytes"
	"crypto/tls"
)

// PEM is certificates or a key. In the file, and only there, a path may stand in its place.
type PEM []byte

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *PEM) UnmarshalText(text []byte) error {
	*p = bytes.Clone(text)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (p PEM) MarshalText() ([]byte, error) { return p, nil }

func (p PEM) inline() bool { return bytes.Contains(p, []byte("-----BEGIN ")) }

func checkKeyPair(cert, key PEM) (problems Problems) {
	if len(cert) == 0 || len(key) == 0 {
		problems.add("tls", "tls needs both cert and key", "give both, in PEM form")
	} else if _, err := tls.X509KeyPair(cert, key); err != nil {
		problems.add("tls.cert", "cert and key are not a pair: "+err.Error(), "give a PEM certificate and its unencrypted key")
	}
	return problems
}
