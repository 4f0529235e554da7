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

// Caller is someone who has shown a token or a session.
type Caller struct {
	Holder
	Grant
	Expires time.Time `json:"expires,omitzero" doc:"When this session or token ends."`

	hash    string // of the holder's password or token
	session string // the secret of the session, if one was shown
}

// Fixed reports whether the caller has shown the token from the environment, which nothing can revoke.
func (c Caller) Fixed() bool { return c.Holder == Holder{KindToken, FixedToken} && c.session == "" }

func (x *index) holder(h Holder) (Caller, bool) {
	if h.Kind == KindUser {
		user, ok := x.users[h.Name]
		return Caller{Holder: h, Grant: user.Grant, hash: user.Hash}, ok
	}
	token, ok := x.tokens[h.Name]
	return Caller{Holder: h, Grant: token.Grant, Expires: token.Expires, hash: token.Hash}, ok && !expired(token.Expires)
}

// ByToken returns whoever a token stands for, or ErrUnknown.
func (d *Directory) ByToken(secret string) (Caller, error) {
	return d.index.Load().byToken(digest(secret))
}

func (x *index) byToken(hash string) (Caller, error) {
	if caller, ok := x.holder(Holder{KindToken, x.byHash[hash]}); ok {
		return caller, nil
	}
	return Caller{}, ErrUnknown
}

// StillAdmits reports whether the credential that c showed gives what it gave then.
func (d *Directory) StillAdmits(c Caller) bool { return d.index.Load().stillAdmits(c) }

func (x *index) stillAdmits(c Caller) bool {
	again, err := x.byToken(c.hash)
	if c.session != "" {
		again, err = x.bySession(c.session, false)
	}
	return err == nil && again.equal(c.Grant)
}

// While returns a context that ends when the caller's credential expires, is revoked or gets another grant.
// It is for replies that outlast the check of their request.
func (d *Directory) While(ctx context.Context, c Caller) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		var expiry <-chan time.Time
		if !c.Expires.IsZero() {
			expiry = time.After(time.Until(c.Expires))
		}
		for now := d.index.Load(); now.stillAdmits(c); now = d.index.Load() {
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
