package auth

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"github.com/pollux-engine/pollux/port/internal/wire"
)

// digest is a Digest challenge (RFC 7616, and RFC 2069 without qop) and how often its nonce was used.
type digest struct {
	realm, nonce, opaque string
	algorithm, qop       string
	hasOpaque            bool // an empty one is echoed too
	session, userhash    bool
	stale                bool
	newHash              func() hash.Hash

	signer Credentials // those that answered it; other credentials wait for a new challenge, so that a 401 to them means "wrong"
	count  uint32
	cnonce string // one for each nonce: with -sess, servers differ on which of several they hash
}

// newDigest returns nil for a challenge that cannot be answered.
func newDigest(params map[string]string) *digest {
	d := &digest{
		realm: strings.Clone(params["realm"]), nonce: strings.Clone(params["nonce"]), algorithm: strings.Clone(params["algorithm"]),
		userhash: wire.Is(params["userhash"], "true"), stale: wire.Is(params["stale"], "true"),
	}
	opaque, hasOpaque := params["opaque"]
	d.opaque, d.hasOpaque = strings.Clone(opaque), hasOpaque
	name, session := strings.CutSuffix(strings.ToUpper(d.algorithm), "-SESS")
	d.session = session
	switch name {
	case "", "MD5":
		d.newHash = md5.New
	case "SHA-256":
		d.newHash = sha256.New
	case "SHA-512-256":
		d.newHash = sha512.New512_256
	default:
		return nil
	}
	switch offered := params["qop"]; {
	case wire.HasToken(offered, "auth"):
		d.qop = "auth"
	case wire.HasToken(offered, "auth-int"):
		d.qop = "auth-int"
	case offered != "":
		return nil
	}
	return d
}

func (d *digest) hash(parts ...string) string {
	h := d.newHash()
	h.Write([]byte(strings.Join(parts, ":")))
	return hex.EncodeToString(h.Sum(nil))
}

func (d *digest) response(c Credentials, r Request, count string) string {
	secret := d.hash(c.Username, d.realm, c.Password)
	if d.session {
		secret = d.hash(secret, d.nonce, d.cnonce)
	}
	switch d.qop {
	case "":
		return d.hash(secret, d.nonce, d.hash(r.Method, r.Target))
	case "auth-int":
		return d.hash(secret, d.nonce, count, d.cnonce, d.qop, d.hash(r.Method, r.Target, d.hash(r.Body)))
	}
	return d.hash(secret, d.nonce, count, d.cnonce, d.qop, d.hash(r.Method, r.Target))
}

// sign appends the Authorization value for the next use of the nonce.
func (d *digest) sign(to []byte, c Credentials, r Request) []byte {
	d.count++
	count := fmt.Sprintf("%08x", d.count)
	username := c.Username
	if d.userhash {
		username = d.hash(username, d.realm)
	}
	value := "Digest username=" + quote(username) + ", realm=" + quote(d.realm) + ", nonce=" + quote(d.nonce) + ", uri=" + quote(r.Target)
	if d.qop != "" || d.session {
		value += ", cnonce=" + quote(d.cnonce)
	}
	if d.qop != "" {
		value += ", nc=" + count + ", qop=" + d.qop
	}
	value += ", response=" + quote(d.response(c, r, count))
	if d.hasOpaque {
		value += ", opaque=" + quote(d.opaque)
	}
	if d.algorithm != "" {
		value += ", algorithm=" + d.algorithm
	}
	if d.userhash {
		value += ", userhash=true"
	}
	return append(to, value...)
}
