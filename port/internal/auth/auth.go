// Package auth answers a device's Basic and Digest challenges.
package auth

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/port/internal/wire"
)

// Credentials are a user's name and password.
type Credentials struct {
	Username, Password string
	Basic              Basic
}

// Basic says how soon credentials go out as Basic. See port.Basic.
type Basic uint8

// From the most careful to the least.
const (
	WhenAsked   Basic = iota // after a Basic challenge
	WhenRefused              // also after a 401 without any challenge
	AtOnce                   // with the first request
)

// Request is what a Digest signature covers.
type Request struct{ Method, Target, Body string }

// Device remembers the challenges that one device has sent. The zero value has seen none.
// It is not safe for concurrent use.
type Device struct {
	basic      bool
	refusing   bool // it has sent a 401 without a challenge
	onlyDigest bool
	digest     *digest
}

// Exchange is one request's progress through its challenges.
type Exchange struct {
	Signed   bool // the last attempt carried credentials
	basic    bool // they were Basic
	answered uint8
}

// maxAnswers stops a device that calls every nonce stale.
const maxAnswers = 3

func (d *Device) takesBasic(c Credentials) bool {
	return !d.onlyDigest && (d.basic || c.Basic == AtOnce || c.Basic == WhenRefused && d.refusing)
}

// Sign appends an Authorization line to a request's head, if the device needs one.
func (d *Device) Sign(head []byte, x *Exchange, c Credentials, r Request) []byte {
	const key = "Authorization: "
	x.Signed, x.basic = true, d.takesBasic(c)
	switch {
	case x.basic:
		head = AppendBasic(append(head, key...), c)
	case d.digest != nil && (x.answered > 0 || c.Username == d.digest.signer.Username && c.Password == d.digest.signer.Password):
		head = d.digest.sign(append(head, key...), c, r)
	default:
		x.Signed = false
		return head
	}
	return append(head, "\r\n"...)
}

// AppendBasic appends the value of a Basic authorization.
func AppendBasic(to []byte, c Credentials) []byte {
	var room [96]byte
	pair := append(append(append(room[:0], c.Username...), ':'), c.Password...)
	return base64.StdEncoding.AppendEncode(append(to, "Basic "...), pair)
}

// Challenged takes the head of a 401 and reports whether the request should be sent again.
func (d *Device) Challenged(x *Exchange, c Credentials, head wire.Head) bool {
	offered, basic := d.choose(head)
	if offered == nil {
		d.basic, d.digest = d.basic || basic, nil
		d.refusing = d.refusing || c.Basic == WhenRefused && head.Get("WWW-Authenticate") == ""
		x.answered++
		return d.takesBasic(c) && !x.Signed && x.answered == 1
	}
	// A device that has restarted forgets its nonce without calling it stale.
	forgotten := x.answered == 0 && (d.digest == nil || d.digest.nonce != offered.nonce || d.digest.realm != offered.realm)
	x.answered++
	if x.answered > maxAnswers || x.Signed && !x.basic && !offered.stale && !forgotten {
		d.digest = nil
		return false
	}
	offered.signer = c
	d.adopt(offered)
	return true
}

// choose returns the first Digest challenge that can be answered, and whether Basic is offered.
func (d *Device) choose(head wire.Head) (offered *digest, basic bool) {
	for _, c := range parseChallenges(head.Values("WWW-Authenticate")) {
		basic = basic || c.scheme == "basic"
		if c.scheme == "digest" && offered == nil {
			d.onlyDigest = true
			offered = newDigest(c.params)
		}
	}
	return offered, basic
}

// adopt restarts the counter, unless the nonce is the one in use.
func (d *Device) adopt(next *digest) {
	if d.digest != nil && d.digest.nonce == next.nonce {
		next.count, next.cnonce = d.digest.count, d.digest.cnonce
	} else {
		var random [16]byte
		_, _ = rand.Read(random[:]) // documented never to fail
		next.count, next.cnonce = 0, hex.EncodeToString(random[:])
	}
	d.digest = next
}

// Accepted takes the head of any other reply, which may name the next nonce.
func (d *Device) Accepted(head wire.Head) {
	if d.digest == nil {
		return
	}
	for info := range head.Values("Authentication-Info") {
		if nonce := parseChallenges(slices.Values([]string{"Digest," + info}))[0].params["nextnonce"]; nonce != "" {
			next := *d.digest
			next.nonce = strings.Clone(nonce)
			d.adopt(&next)
		}
	}
}
