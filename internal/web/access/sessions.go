package access

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

const (
	sessionLifetime = 7 * 24 * time.Hour
	linkLifetime    = time.Hour
	maxSessions     = 100 // for one user or token; one more ends the session that expires first
)

// session is a console's sign-in, or a link that can be traded for one.
type session struct {
	Holder  Holder    `json:"holder"`
	Expires time.Time `json:"expires"`
	Link    bool      `json:"link,omitempty"`
	// Seal is a hash of the session's secret and of the holder's password hash or token hash. So the session ends when
	// the password or token changes, and nothing on disk helps to guess a token from the environment.
	Seal string `json:"seal"`
}

// Credentials are what someone signs in with: a name and a password, a token, or the code of a link.
type Credentials struct {
	Name     string `json:"name,omitempty" maxLength:"256"`
	Password string `json:"password,omitempty"`
	Token    string `json:"token,omitempty"`
	Link     string `json:"link,omitempty" doc:"The code of a one-time sign-in link."`
}

// SignIn opens a session and returns its secret. Failures are limited for each name and each client, which is
// the address that the attempt came from.
func (d *Directory) SignIn(ctx context.Context, with Credentials, client string) (caller Caller, secret string, err error) {
	succeeded, ok := d.failures.attempt(client, with.Name)
	if !ok {
		return Caller{}, "", ErrTooOften
	}
	switch {
	case with.Link != "":
		caller, err = d.redeem(ctx, with.Link)
	case with.Token != "":
		caller, err = d.ByToken(with.Token)
	default:
		caller, err = d.checkPassword(ctx, with.Name, with.Password)
	}
	if err != nil {
		return Caller{}, "", err
	}
	succeeded()
	if secret, err = d.open(ctx, caller, session{Expires: time.Now().Add(sessionLifetime)}); err != nil {
		return Caller{}, "", err
	}
	caller, err = d.BySession(secret)
	return caller, secret, err
}

// SignOut ends the caller's session, if it has one.
func (d *Directory) SignOut(ctx context.Context, c Caller) error {
	return d.change(ctx, func(*index) ([]store.Record, error) {
		return []store.Record{{Kind: KindSession, Key: digest(c.session)}}, nil
	})
}

// NewLink returns a code that signs in as the holder once, within an hour.
func (d *Directory) NewLink(ctx context.Context, h Holder) (string, error) {
	caller, ok := d.index.Load().holder(h)
	if !ok {
		return "", fmt.Errorf("%s %q %w", h.Kind, h.Name, ErrNotFound)
	}
	return d.open(ctx, caller, session{Expires: time.Now().Add(linkLifetime), Link: true})
}

// BySession returns the caller that a session belongs to, or ErrUnknown.
func (d *Directory) BySession(secret string) (Caller, error) {
	return d.index.Load().bySession(secret, false)
}

func (x *index) bySession(secret string, link bool) (Caller, error) {
	s, found := x.sessions[digest(secret)]
	caller, held := x.holder(s.Holder)
	if !found || !held || s.Link != link || expired(s.Expires) || s.Seal != digest(secret+caller.hash) {
		return Caller{}, ErrUnknown
	}
	if caller.Expires.IsZero() || s.Expires.Before(caller.Expires) {
		caller.Expires = s.Expires
	}
	caller.session = secret
	return caller, nil
}

func (d *Directory) redeem(ctx context.Context, code string) (caller Caller, err error) {
	err = d.change(ctx, func(now *index) ([]store.Record, error) {
		caller, err = now.bySession(code, true)
		return []store.Record{{Kind: KindSession, Key: digest(code)}}, err
	})
	return caller, err
}

func (d *Directory) open(ctx context.Context, c Caller, s session) (string, error) {
	secret := rand.Text()
	s.Holder, s.Seal, s.Expires = c.Holder, digest(secret+c.hash), s.Expires.UTC()
	return secret, d.changeWith(ctx, d.commitOrQueue, func(now *index) ([]store.Record, error) {
		records, err := put(KindSession, digest(secret), s)
		for _, key := range now.surplusSessions(c.Holder) {
			records = append(records, store.Record{Kind: KindSession, Key: key})
		}
		return records, err
	})
}

// surplusSessions returns the keys of all expired sessions, and of those that must end so that h can have one more.
func (x *index) surplusSessions(h Holder) []string {
	var surplus, held []string
	for key, s := range x.sessions {
		if expired(s.Expires) {
			surplus = append(surplus, key)
		} else if s.Holder == h {
			held = append(held, key)
		}
	}
	slices.SortFunc(held, func(a, b string) int { return x.sessions[a].Expires.Compare(x.sessions[b].Expires) })
	return append(surplus, held[:max(0, len(held)+1-maxSessions)]...)
}
