package librarytest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	sessionsPath = "/redfish/v1/SessionService/Sessions"
	sessionSlots = 4
	lockAfter    = 3
)

// controller is a management controller with the quirks of real ones: it has few session slots, refuses a login
// that carries a cookie, and locks the account after wrong passwords.
type controller struct {
	*mock
	resources      map[string]json.RawMessage // by URL
	broken         string                     // a URL that answers 500
	sessions       map[string]string          // token by URL
	logins         int
	wrongPasswords int
	resets         []string
	dropsResets    bool // it carries them out, and does not answer
}

func newController(t *testing.T) *controller {
	t.Helper()
	c := &controller{sessions: map[string]string{}}
	data, err := os.ReadFile("testdata/redfish/resources.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &c.resources))
	c.mock = serve(t, c.handle)
	return c
}

func refuse(w http.ResponseWriter, status int, reason string) {
	reply(w, status, fmt.Sprintf(`{"error":{"message":%q}}`, reason))
}

func (c *controller) handle(w http.ResponseWriter, r *http.Request, body string) {
	switch resource, found := c.resources[r.RequestURI]; {
	case r.RequestURI == sessionsPath && r.Method == http.MethodPost:
		c.logIn(w, r, body)
	case !c.knows(r.Header.Get("X-Auth-Token")):
		refuse(w, http.StatusUnauthorized, "no valid session")
	case r.Method == http.MethodDelete:
		delete(c.sessions, r.RequestURI)
	case r.Method == http.MethodPost:
		c.reset(w, r, body)
	case r.RequestURI == c.broken:
		refuse(w, http.StatusInternalServerError, "internal error")
	case found:
		reply(w, http.StatusOK, string(resource))
	default:
		refuse(w, http.StatusNotFound, "no such resource")
	}
}

func (c *controller) knows(token string) bool {
	for _, known := range c.sessions {
		if known == token {
			return true
		}
	}
	return false
}

func (c *controller) logIn(w http.ResponseWriter, r *http.Request, body string) {
	var login struct{ UserName, Password string }
	switch err := json.Unmarshal([]byte(body), &login); {
	case err != nil || r.Header.Get("Content-Type") != "application/json" || r.Header.Get("Cookie") != "":
		refuse(w, http.StatusBadRequest, "malformed login")
	case login.UserName != "admin" || login.Password != "open-sesame" || c.wrongPasswords >= lockAfter:
		c.wrongPasswords++
		refuse(w, http.StatusUnauthorized, "access denied")
	case len(c.sessions) == sessionSlots:
		refuse(w, http.StatusServiceUnavailable, "the session limit is reached")
	default:
		c.logins++
		url, token := fmt.Sprint(sessionsPath, "/", c.logins), fmt.Sprint("session-token-", c.logins)
		c.sessions[url] = token
		w.Header().Set("X-Auth-Token", token)
		w.Header().Set("Location", "http://"+r.Host+url)
		w.Header().Set("Set-Cookie", "sid="+token+"; Path=/")
		w.WriteHeader(http.StatusCreated)
	}
}

func (c *controller) reset(w http.ResponseWriter, r *http.Request, body string) {
	system, isReset := strings.CutSuffix(r.RequestURI, "/Actions/Reset")
	if !isReset || body != `{"ResetType":"ForceOff"}` {
		refuse(w, http.StatusBadRequest, "that reset type is not supported")
		return
	}
	c.resets = append(c.resets, system)
	c.edit(system, `"On"`, `"Off"`)
	if c.dropsResets {
		hangUp()
	}
	w.WriteHeader(http.StatusNoContent)
}

func (c *controller) edit(url, old, replacement string) {
	c.resources[url] = json.RawMessage(strings.Replace(string(c.resources[url]), old, replacement, 1))
}
