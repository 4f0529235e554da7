package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// RowID stands for a row's key wherever that would be stored unencrypted, since a key can hold a secret, as in a
// device's table of sessions. The zero RowID is no row.
type RowID [16]byte

// RowOf returns the id of the row with that key, which for "" is the zero one.
func RowOf(key string) RowID {
	if key == "" {
		return RowID{}
	}
	sum := sha256.Sum256([]byte(key))
	return RowID(sum[:])
}

// IsZero reports whether r is no row.
func (r RowID) IsZero() bool { return r == RowID{} }

// String returns hexadecimal digits, or "" for no row.
func (r RowID) String() string {
	if r.IsZero() {
		return ""
	}
	return hex.EncodeToString(r[:])
}

// MarshalText implements encoding.TextMarshaler.
func (r RowID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, r[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *RowID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(r)) {
		return fmt.Errorf("a row's id has %d digits, not %d", hex.EncodedLen(len(r)), len(text))
	}
	_, err := hex.Decode(r[:], text)
	return err
}

// Fingerprint returns a key's RowID, encrypted. It can be shown, since without the data folder's key nobody can try
// keys against it.
func (s *Store) Fingerprint(key string) (fingerprint [16]byte) {
	id := RowOf(key)
	s.rowCipher.Encrypt(fingerprint[:], id[:])
	return fingerprint
}

// RowWith returns the row that a fingerprint stands for.
func (s *Store) RowWith(fingerprint [16]byte) (id RowID) {
	s.rowCipher.Decrypt(id[:], fingerprint[:])
	return id
}
