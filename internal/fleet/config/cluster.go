package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	minLease    = time.Second
	maxReplicas = 5 // JetStream's limit
)

// Cluster makes a Pollux one of several nodes that share a fleet. A zero field takes its default.
type Cluster struct {
	NATS     string   `json:"nats" secret:"true"` // URLs, with commas between them
	Name     string   `json:"name"`               // tells clusters on one NATS apart
	Node     string   `json:"node"`
	Lease    Duration `json:"lease" positive:"true"`
	Replicas int      `json:"replicas" positive:"true"`

	Username    string   `json:"username"`
	Password    string   `json:"password" secret:"true"`
	Token       string   `json:"token" secret:"true"`
	Credentials PEM      `json:"credentials" secret:"true"` // a .creds file
	TLS         *NATSTLS `json:"tls"`
}

// NATSTLS makes the connection to NATS use TLS.
type NATSTLS struct {
	CA   PEM `json:"ca"`
	Cert PEM `json:"cert"`
	Key  PEM `json:"key"`
}

var (
	clusterName = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,31}$`)
	nodeName    = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,127}$`)
)

// Check finds settings that cannot work.
func (c Cluster) Check() []Problem {
	var problems Problems
	if slices.ContainsFunc(strings.Split(c.NATS, ","), func(text string) bool { return !isNATS(text) }) {
		problems.add("nats", "nats is not the URL of a NATS server", "write it like nats://127.0.0.1:4222, with commas between several")
	}
	if c.Name != "" && !clusterName.MatchString(c.Name) {
		problems.add("name", fmt.Sprintf("%q cannot be a cluster's name", c.Name), "use up to 32 letters, digits, _ and -")
	}
	if c.Node != "" && !nodeName.MatchString(c.Node) {
		problems.add("node", fmt.Sprintf("%q cannot be a node's name", c.Node), "use up to 128 letters, digits, ., _ and -")
	}
	if c.Lease != 0 && time.Duration(c.Lease) < minLease {
		problems.add("lease", "the lease is shorter than "+minLease.String(), "raise it, or leave it out")
	}
	if c.Replicas > maxReplicas {
		problems.add("replicas", fmt.Sprintf("JetStream keeps at most %d replicas", maxReplicas), "use 1, 3 or 5")
	}
	if c.TLS != nil {
		if _, err := c.TLS.Config(); err != nil {
			problems.add("tls", err.Error(), "give certificates and an unencrypted key in PEM form")
		}
	}
	return problems
}

func isNATS(text string) bool {
	u, err := url.Parse(strings.TrimSpace(text))
	return err == nil && u.Hostname() != "" && slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme)
}

// Config returns the settings as crypto/tls takes them. Without a CA, the system's are trusted.
func (t *NATSTLS) Config() (*tls.Config, error) {
	c := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(t.CA) > 0 {
		c.RootCAs = x509.NewCertPool()
		if !c.RootCAs.AppendCertsFromPEM(t.CA) {
			return nil, errors.New("ca holds no certificate")
		}
	}
	if len(t.Cert)+len(t.Key) > 0 {
		pair, err := tls.X509KeyPair(t.Cert, t.Key)
		if err != nil {
			return nil, fmt.Errorf("cert and key are not a pair: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}
