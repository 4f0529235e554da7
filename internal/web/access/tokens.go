package access

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

const (
	// FixedToken is the name of the token that the environment variable of that name sets.
	FixedToken = "POLLUX_TOKEN"
	// FirstToken is the name of the token that EnsureAdministrator makes.
	FirstToken = "first-start"
)

// Token is a program's credential, without its secret.
type Token struct {
	Name string `json:"name"`
	Grant
	Created time.Time `json:"created,omitzero"`
	Expires time.Time `json:"expires,omitzero" doc:"Absent when it lasts until it is revoked."`
}

type storedToken struct {
	Token
	Hash string `json:"hash"`
}

func newTokenSecret() string { return "pollux_" + rand.Text() }

// Tokens lists the tokens by name.
func (d *Directory) Tokens() []Token {
	stored := d.index.Load().tokens
	tokens := make([]Token, 0, len(stored))
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		tokens = append(tokens, stored[name].Token)
	}
	return tokens
}

// AddToken makes a token, which lasts for ever when expires is zero. Its secret cannot be read again.
func (d *Directory) AddToken(ctx context.Context, name string, grant Grant, expires time.Time) (token Token, secret string, err error) {
	if err := checkName(name); err != nil {
		return Token{}, "", err
	}
	if err := grant.check(); err != nil {
		return Token{}, "", err
	}
	if expired(expires) {
		return Token{}, "", fmt.Errorf("%w expiry: %s has passed", ErrInvalid, expires.Format(time.RFC3339))
	}
	token, secret = Token{Name: name, Grant: grant, Created: time.Now().UTC(), Expires: expires.UTC()}, newTokenSecret()
	return token, secret, d.change(ctx, func(now *index) ([]store.Record, error) {
		if _, taken := now.tokens[name]; taken || name == FixedToken {
			return nil, fmt.Errorf("token %q %w", name, ErrExists)
		}
		return put(KindToken, name, storedToken{token, digest(secret)})
	})
}

// RevokeToken deletes a token, which ends the sessions and streams that were opened with it.
func (d *Directory) RevokeToken(ctx context.Context, name string) error {
	return d.change(ctx, func(now *index) ([]store.Record, error) {
		if _, ok := now.tokens[name]; !ok {
			return nil, fmt.Errorf("token %q %w", name, ErrNotFound)
		}
		if name == FixedToken {
			return nil, fmt.Errorf("%w request: %s comes from the server's environment; restart the server without it", ErrInvalid, name)
		}
		return []store.Record{{Kind: KindToken, Key: name}}, nil
	})
}

// EnsureAdministrator makes a token and writes it to file when nobody could otherwise administer the whole fleet:
// at the first start, and after the last administrator was removed. It reports whether it did.
func (d *Directory) EnsureAdministrator(ctx context.Context, file string) (made bool, err error) {
	secret, written := newTokenSecret(), false
	token := Token{Name: FirstToken, Grant: Grant{Role: Administrator}, Created: time.Now().UTC()}
	err = d.change(ctx, func(*index) ([]store.Record, error) {
		made = !d.hasAdministrator()
		if !made && written { // another node has made one meanwhile
			return nil, os.Remove(file)
		} else if !made {
			return nil, nil
		}
		// The file comes first: a token that is stored but that nobody can read would lock everyone out.
		if err := os.WriteFile(file, []byte(secret+"\n"), 0o600); err != nil {
			return nil, fmt.Errorf("write the administrator's token: %w", err)
		}
		written = true
		return put(KindToken, token.Name, storedToken{token, digest(secret)})
	})
	return made && err == nil, err
}

func (d *Directory) hasAdministrator() bool {
	return slices.ContainsFunc(d.Users(), func(u User) bool { return u.isFleetAdmin() }) ||
		slices.ContainsFunc(d.Tokens(), func(t Token) bool { return t.isFleetAdmin() && !expired(t.Expires) })
}

func expired(at time.Time) bool { return !at.IsZero() && !time.Now().Before(at) }
