package stream

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
)

// Fingerprint is a hash that identifies a row's key without revealing it.
type Fingerprint = [16]byte

const fingerprintMark = "~"

// UseFingerprints replaces the plain hash in stand-ins with a keyed hash, so that a short row key cannot be
// found by brute force. Call it before NewLog.
func (r *Recorder) UseFingerprints(of func(key string) Fingerprint) { r.fingerprint = of }

// Fingerprint returns the fingerprint of a row's key.
func (j *Journal) Fingerprint(key string) Fingerprint {
	if of := j.recorder.fingerprint; of != nil {
		return of(key)
	}
	sum := sha256.Sum256([]byte(key))
	return Fingerprint(sum[:])
}

// Key returns a row's key as it may be shown. A key that holds a secret is replaced by its stand-in. p is the table, one
// of its columns, or nil if that is not known.
func (j *Journal) Key(p *protocols.Param, key string) string { return j.key(p, key, j.Mask(key)) }

func (j *Journal) key(p *protocols.Param, key, masked string) string {
	if p != nil && p.Table != nil {
		p = p.Table
	}
	if key != "" && p != nil && p.Array != nil && p.Array.Columns[p.Array.Key].Secret {
		masked = mask.Hidden
	} else if masked == key {
		return key
	}
	if _, is := ParseStandIn(key); is {
		return key
	}
	return j.StandIn(key, masked)
}

// StandIn returns what is shown in place of a key that holds a secret: the masked key, and its fingerprint.
func (j *Journal) StandIn(key, masked string) string {
	fingerprint := j.Fingerprint(key)
	return masked + fingerprintMark + hex.EncodeToString(fingerprint[:])
}

// ParseStandIn returns the fingerprint in a stand-in, and reports whether the text is one.
func ParseStandIn(text string) (f Fingerprint, is bool) {
	mark := len(text) - hex.EncodedLen(len(f)) - len(fingerprintMark)
	if mark < 0 || !strings.HasPrefix(text[mark:], fingerprintMark) || !strings.Contains(text[:mark], mask.Hidden) {
		return f, false
	}
	_, err := hex.Decode(f[:], []byte(text[mark+len(fingerprintMark):]))
	return f, err == nil
}
