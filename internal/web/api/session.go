package api

import (
	"errors"
	"net/http"
	"time"

	"github.com/pollux-engine/pollux/internal/web/access"
)

const sessionCookie = "pollux_session"

// SignInLink returns the address at which a console that is served at base trades a link's code for a session.
// The code is in the fragment, which reaches no log and no link scanner.
func SignInLink(base, code string) string { return base + "/#sign-in=" + code }

type sessionReply struct {
	Cookie http.Cookie `header:"Set-Cookie"`
	Body   access.Caller
}

type signOutReply struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

type passwordChange struct {
	Current  string `json:"current"`
	Password string `json:"password"`
}

type signInLink struct {
	Code string `json:"code" doc:"Give it as link to POST /session."`
	Path string `json:"path" doc:"Where the console does so."`
}

func (a *API) sessionRoutes() {
	handle(a, route{id: "sign-in", pattern: "POST /session", need: anyone, reach: anywhere, maxBody: 4096,
		summary: "Open a console session with a name and password, a token, or a link's code"}, a.signIn)
	handle(a, route{id: "get-session", pattern: "GET /session", need: viewer, reach: anywhere, summary: "Say who the caller is"},
		func(v *visit, _ *nothing) (*reply[access.Caller], error) { return answer(v.caller) })
	handle(a, route{id: "sign-out", pattern: "DELETE /session", need: viewer, reach: anywhere, summary: "End the caller's session"},
		func(v *visit, _ *nothing) (*signOutReply, error) {
			return &signOutReply{cookieFor(v.request, "", time.Unix(1, 0))}, a.Directory.SignOut(v, v.caller)
		})
	handle(a, route{id: "change-password", pattern: "PUT /session/password", need: viewer, reach: anywhere, maxBody: 4096,
		summary: "Change the caller's own password; a new session takes the place of all the old ones"}, a.changePassword)
	handle(a, route{id: "create-link", pattern: "POST /session/links", need: viewer, reach: anywhere, status: http.StatusCreated,
		summary: "Make a link that signs in as the caller once, within an hour"},
		func(v *visit, _ *nothing) (*reply[signInLink], error) {
			code, err := a.Directory.NewLink(v, v.caller.Holder)
			return &reply[signInLink]{signInLink{code, SignInLink("", code)}}, err
		})
}

func (a *API) signIn(v *visit, in *struct{ Body access.Credentials }) (*sessionReply, error) {
	if err := a.confirmCredentials(v); err != nil {
		return nil, err
	}
	caller, secret, err := a.Directory.SignIn(v, in.Body, v.request.RemoteAddr)
	if err != nil {
		for _, user := range a.Directory.Users() {
			if user.Name == in.Body.Name { // any other text might be a password in the wrong field
				v.note("as %s", user.Name)
			}
		}
		return nil, err
	}
	v.caller = caller
	return &sessionReply{cookieFor(v.request, secret, caller.Expires), caller}, nil
}

func (a *API) changePassword(v *visit, in *struct{ Body passwordChange }) (*sessionReply, error) {
	if v.caller.Kind != access.KindUser {
		return nil, refuse(http.StatusUnprocessableEntity, "%s has no password; sign in as a user", v.caller)
	}
	err := a.Directory.ChangePassword(v, v.caller.Name, in.Body.Current, in.Body.Password, v.request.RemoteAddr)
	if errors.Is(err, access.ErrUnknown) { // a 401 would say that the session has ended
		return nil, refuse(http.StatusForbidden, "the current password is wrong")
	} else if err != nil {
		return nil, err
	}
	return a.signIn(v, &struct{ Body access.Credentials }{access.Credentials{Name: v.caller.Name, Password: in.Body.Password}})
}

func cookieFor(r *http.Request, secret string, expires time.Time) http.Cookie {
	return http.Cookie{
		Name: sessionCookie, Value: secret, Path: "/", Expires: expires, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	}
}
