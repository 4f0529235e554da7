package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/pollux-engine/pollux/internal/web/access"
)

// unconfirmedTitle tells a client that its credential may well be good, and worth trying again.
const unconfirmedTitle = "Credentials cannot be checked"

var errNoCredential = errors.New("send a token as Authorization: Bearer TOKEN, or sign in")

// identify returns whoever has sent a request.
func (a *API) identify(v *visit) (access.Caller, error) {
	caller, err := a.lookUp(v.request)
	if errors.Is(err, errNoCredential) {
		return caller, refuse(http.StatusUnauthorized, "%v", err)
	}
	if a.Cluster == nil || caller.Fixed() {
		return caller, err
	}
	if err := a.confirmCredentials(v); err != nil {
		return access.Caller{}, err
	}
	return a.lookUp(v.request)
}

func (a *API) lookUp(r *http.Request) (access.Caller, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return a.Directory.ByToken(strings.TrimSpace(token))
	}
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return a.Directory.BySession(cookie.Value)
	}
	return access.Caller{}, errNoCredential
}

// confirmCredentials refuses a request unless the directory has what other nodes have changed before it came.
func (a *API) confirmCredentials(v *visit) error {
	if a.Cluster == nil {
		return nil
	}
	err := a.Cluster.ConfirmCredentials(v)
	if err == nil {
		return nil
	}
	problem := refuse(http.StatusUnauthorized, "node %s cannot tell whether a credential has been revoked: %v; "+
		"try another node, or the %s that this one was started with", a.Cluster.Name(), err, access.FixedToken)
	problem.Title = unconfirmedTitle
	return problem
}

// confirming returns the writer of a feed. In a cluster, it confirms the caller's credential before each batch of events.
func (a *API) confirming(v *visit, w http.ResponseWriter) http.ResponseWriter {
	if a.Cluster == nil || v.relayed || v.caller.Fixed() {
		return w
	}
	return &confirmingWriter{ResponseWriter: w, api: a, visit: v, confirmed: true} // by the guard, just now
}

type confirmingWriter struct {
	http.ResponseWriter
	api       *API
	visit     *visit
	confirmed bool // since the last flush
}

func (w *confirmingWriter) Write(data []byte) (int, error) {
	if !w.confirmed {
		if err := w.api.confirmCredentials(w.visit); err != nil {
			return 0, err
		}
		if !w.api.Directory.StillAdmits(w.visit.caller) {
			return 0, access.ErrUnknown
		}
		w.confirmed = true
	}
	return w.ResponseWriter.Write(data)
}

// FlushError is what http.ResponseController calls.
func (w *confirmingWriter) FlushError() error {
	w.confirmed = false
	return http.NewResponseController(w.ResponseWriter).Flush()
}
