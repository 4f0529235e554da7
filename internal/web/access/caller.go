package access

import (
	"context"
	"time"
)

// Holder names a user or a token.
type Holder struct {
	Kind string `json:"kind" enum:"user,token"`
	Name string `json:"name"`
}

// String returns a user's name as it is and a token's as token/NAME, for logs and events.
func (h Holder) String() string {
	if h.Kind == KindToken {
		return "token/" + h.Name
	}
	return h.Name
}

// Caller is a user or token that has been authenticated, by a token or a session.
type Caller struct {
	Holder
	Grant
	Expires time.Time `json:"expires,omitzero" doc:"When this session or token ends."`

	hash    string // of the holder's password or token
	session string // the secret of the session, if the request had one
}

// Fixed reports whether the caller has sent the token from the environment, which cannot be revoked.
func (c Caller) Fixed() bool { return c.Holder == Holder{KindToken, FixedToken} && c.session == "" }

func (x *index) holder(h Holder) (Caller, bool) {
	if h.Kind == KindUser {
		user, ok := x.users[h.Name]
		return Caller{Holder: h, Grant: user.Grant, hash: user.Hash}, ok
	}
	token, ok := x.tokens[h.Name]
	return Caller{Holder: h, Grant: token.Grant, Expires: token.Expires, hash: token.Hash}, ok && !expired(token.Expires)
}

// ByToken returns the caller that a token belongs to, or ErrUnknown.
func (d *Directory) ByToken(secret string) (Caller, error) {
	return d.index.Load().byToken(digest(secret))
}

func (x *index) byToken(hash string) (Caller, error) {
	if caller, ok := x.holder(Holder{KindToken, x.byHash[hash]}); ok {
		return caller, nil
	}
	return Caller{}, ErrUnknown
}

// StillValid reports whether the caller's credential is still valid, with the same grant.
func (d *Directory) StillValid(c Caller) bool { return d.index.Load().stillValid(c) }

func (x *index) stillValid(c Caller) bool {
	again, err := x.byToken(c.hash)
	if c.session != "" {
		again, err = x.bySession(c.session, false)
	}
	return err == nil && again.equal(c.Grant)
}

// WhileValid returns a context that ends when the caller's credential expires, is revoked or gets another grant. It is
// for replies that go on long after their request was checked.
func (d *Directory) WhileValid(ctx context.Context, c Caller) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		var expiry <-chan time.Time
		if !c.Expires.IsZero() {
			expiry = time.After(time.Until(c.Expires))
		}
		for now := d.index.Load(); now.stillValid(c); now = d.index.Load() {
			select {
			case <-now.replaced:
			case <-expiry:
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}
