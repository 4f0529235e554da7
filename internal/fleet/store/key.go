package store

import (
	"context"
	"crypto/aes"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"
)

const (
	keySize   = chacha20poly1305.KeySize
	nonceSize = chacha20poly1305.NonceSizeX
)

// KeyFile is where a data folder has its key.
const KeyFile = "pollux.key"

// KeyVariable is the environment variable that takes the place of the key file.
const KeyVariable = "POLLUX_KEY"

// ErrWrongKey means that secrets were sealed with a key other than the one at hand.
var ErrWrongKey = errors.New("its secrets were encrypted with another key")

// Sealer encrypts secrets before they are stored.
type Sealer interface {
	Seal(plain []byte) []byte
	Unseal(sealed []byte) ([]byte, error)
}

// Seal encrypts a secret with XChaCha20-Poly1305, whose long nonce lets one key seal any number of values.
func (s *Store) Seal(plain []byte) []byte {
	nonce := make([]byte, nonceSize, nonceSize+len(plain)+s.cipher.Overhead())
	rand.Read(nonce)
	return s.cipher.Seal(nonce, nonce, plain, nil)
}

// Unseal decrypts what Seal returned.
func (s *Store) Unseal(sealed []byte) ([]byte, error) {
	if len(sealed) < nonceSize {
		return nil, ErrWrongKey
	}
	plain, err := s.cipher.Open(nil, sealed[:nonceSize], sealed[nonceSize:], nil)
	if err != nil {
		return nil, ErrWrongKey
	}
	return plain, nil
}

func (s *Store) loadKey(ctx context.Context) error {
	var check []byte
	err := s.writer.QueryRowContext(ctx, `SELECT sealed FROM key_check`).Scan(&check)
	first := errors.Is(err, sql.ErrNoRows)
	if err != nil && !first {
		return err
	}
	text, source, err := s.findKey(first)
	if err != nil {
		return err
	}
	if err = s.useKey(text); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	s.newKey = first
	if first {
		_, err = s.writer.ExecContext(ctx, `INSERT INTO key_check VALUES (?)`, s.Seal([]byte(databaseFile)))
		return err
	}
	if _, err := s.Unseal(check); err != nil {
		return fmt.Errorf("%w than the one in %s; supply the key that it was first started with", err, source)
	}
	return nil
}

// ForgetNewKey lets a folder that Open has just made be opened with another key. Nothing sealed may have been stored in it.
func (s *Store) ForgetNewKey() error {
	if !s.newKey {
		return nil
	}
	_, err := s.writer.ExecContext(context.Background(), `DELETE FROM key_check`)
	return err
}

// findKey generates a key only for a new database. For an existing one, a new key would hide that the real one is lost.
func (s *Store) findKey(first bool) (text, source string, err error) {
	if text := os.Getenv(KeyVariable); text != "" {
		return text, KeyVariable, nil
	}
	path := filepath.Join(s.dir, KeyFile)
	data, err := os.ReadFile(path)
	switch {
	case first && (errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0):
		key := make([]byte, keySize)
		rand.Read(key)
		data = append(hex.AppendEncode(nil, key), '\n')
		err = writeKey(path, data)
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("the key to its secrets is missing; put %s back, or set %s", KeyFile, KeyVariable)
	}
	return string(data), KeyFile, err
}

func writeKey(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

func (s *Store) useKey(text string) error {
	key, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != keySize {
		return errors.New("a key is 64 hexadecimal digits, as from `openssl rand -hex 32`")
	}
	if s.cipher, err = chacha20poly1305.NewX(key); err != nil {
		return err
	}
	rowKey, err := hkdf.Expand(sha256.New, key, "row fingerprints", keySize)
	if err == nil {
		s.rowCipher, err = aes.NewCipher(rowKey)
	}
	return err
}
