package api

import (
	"net/http"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/web/access"
)

type newUser struct {
	Name     string `json:"name"`
	Password string `json:"password"`
	access.Grant
}

type newPassword struct {
	Password string `json:"password"`
}

type newToken struct {
	Name string `json:"name"`
	access.Grant
	Expires time.Time `json:"expires,omitzero"`
}

type madeToken struct {
	access.Token
	Secret string `json:"token" doc:"Given only this once."`
}

// Named is the path of a user, a token or a protocol.
type Named struct {
	Name string `path:"name"`
}

func (a *API) userRoutes() {
	handle(a, route{id: "list-users", pattern: "GET /users", need: fleetAdmin, reach: anywhere, summary: "List the users"},
		func(_ *visit, in *Page) (*reply[list[access.User]], error) {
			return pageByName(*in, a.Directory.Users(), func(u access.User) string { return u.Name })
		})
	handle(a, route{id: "create-user", pattern: "POST /users", need: fleetAdmin, reach: anywhere, status: http.StatusCreated, summary: "Add a user"},
		func(v *visit, in *struct{ Body newUser }) (*reply[access.User], error) {
			v.note("%s: %s", in.Body.Name, in.Body.Describe())
			user, err := a.Directory.AddUser(v, in.Body.Name, in.Body.Password, in.Body.Grant)
			return &reply[access.User]{user}, err
		})
	handle(a, route{id: "change-user", pattern: "PUT /users/{name}", need: fleetAdmin, reach: anywhere, summary: "Replace a user's role and scope"},
		func(v *visit, in *struct {
			Named
			Body access.Grant
		}) (*nothing, error) {
			v.note("%s: %s", in.Name, in.Body.Describe())
			return nil, a.Directory.SetGrant(v, in.Name, in.Body)
		})
	handle(a, route{id: "set-password", pattern: "PUT /users/{name}/password", need: fleetAdmin, reach: anywhere,
		summary: "Replace a user's password, and end that user's sessions"},
		func(v *visit, in *struct {
			Named
			Body newPassword
		}) (*nothing, error) {
			v.note("%s", in.Name)
			return nil, a.Directory.SetPassword(v, in.Name, in.Body.Password)
		})
	handle(a, route{id: "delete-user", pattern: "DELETE /users/{name}", need: fleetAdmin, reach: anywhere, summary: "Remove a user"},
		func(v *visit, in *Named) (*nothing, error) {
			v.note("%s", in.Name)
			return nil, a.Directory.RemoveUser(v, in.Name)
		})
}

func (a *API) tokenRoutes() {
	handle(a, route{id: "list-tokens", pattern: "GET /tokens", need: fleetAdmin, reach: anywhere, summary: "List the tokens, without their secrets"},
		func(_ *visit, in *Page) (*reply[list[access.Token]], error) {
			return pageByName(*in, a.Directory.Tokens(), func(t access.Token) string { return t.Name })
		})
	handle(a, route{id: "create-token", pattern: "POST /tokens", need: fleetAdmin, reach: anywhere, status: http.StatusCreated, summary: "Make a token"},
		func(v *visit, in *struct{ Body newToken }) (*reply[madeToken], error) {
			v.note("%s: %s", in.Body.Name, in.Body.Describe())
			token, secret, err := a.Directory.AddToken(v, in.Body.Name, in.Body.Grant, in.Body.Expires)
			return &reply[madeToken]{madeToken{token, secret}}, err
		})
	handle(a, route{id: "revoke-token", pattern: "DELETE /tokens/{name}", need: fleetAdmin, reach: anywhere,
		summary: "Revoke a token, and end its sessions and streams"},
		func(v *visit, in *Named) (*nothing, error) {
			v.note("%s", in.Name)
			return nil, a.Directory.RevokeToken(v, in.Name)
		})
}

type auditQuery struct {
	Page
	User    string `query:"user" doc:"A user's name, or token/NAME."`
	Element string `query:"element"`
}

func (a *API) auditRoutes() {
	handle(a, route{id: "list-audit", pattern: "GET /audit", need: fleetAdmin, reach: mergedLog("time"), summary: "List who did what, newest first"},
		func(v *visit, in *auditQuery) (*reply[list[access.AuditEntry]], error) {
			before, err := cursorOf[int64](in.Page)
			if err != nil {
				return nil, err
			}
			in.Limit = min(in.Limit, maxLogPage)
			entries, err := a.Audit.Entries(v, access.AuditQuery{User: in.User, Element: in.Element, Before: before, Limit: in.Limit + 1})
			if err != nil {
				return nil, err
			}
			for i := range entries {
				entries[i].Node = a.nodeName()
			}
			return pageOf(in.Page, slices.Values(entries), func(e access.AuditEntry) int64 { return e.ID }), nil
		})
}
