package access

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/crypto/bcrypt"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const client = "127.0.0.1:5000"

var (
	viewer = Grant{Role: Viewer}
	never  time.Time
)

// must unwraps a result that the test cannot go on without.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func openDirectory(t *testing.T, fixedToken string) (*Directory, *store.Store) {
	t.Helper()
	s := must(store.Open(t.TempDir()))
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return must(Open(t.Context(), s, fixedToken)), s
}

func addToken(t *testing.T, d *Directory, expires time.Time) string {
	t.Helper()
	_, secret, err := d.AddToken(t.Context(), "ci", viewer, expires)
	require.NoError(t, err)
	return secret
}

func signIn(t *testing.T, d *Directory, with Credentials) string {
	t.Helper()
	_, secret, err := d.SignIn(t.Context(), with, client)
	require.NoError(t, err)
	return secret
}

func refusal(d *Directory, with Credentials, from string) error {
	_, _, err := d.SignIn(context.Background(), with, from)
	return err
}

func known(_ Caller, err error) bool { return err == nil }

func TestScopes(t *testing.T) {
	labels := map[string]string{"site": "ghent", "kind": "pdu"}
	for _, c := range []struct {
		scope  Scope
		covers bool
	}{
		{Scope{}, true},
		{Scope{Elements: []string{"enc-*", "pdu-?"}}, true},
		{Scope{Elements: []string{"pdu"}}, false},
		{Scope{Labels: map[string]string{"site": "ghent"}}, true},
		{Scope{Labels: map[string]string{"site": "ghent", "kind": "encoder"}}, false},
		{Scope{Labels: map[string]string{"rack": ""}}, false},
		{Scope{Elements: []string{"enc-*"}, Labels: map[string]string{"kind": "pdu"}}, true},
	} {
		assert.Equal(t, c.covers, c.scope.Covers("pdu-1", labels), "%+v", c.scope)
	}
}

func TestRolesIncludeTheLesser(t *testing.T) {
	assert.True(t, Administrator.Includes(Operator) && Operator.Includes(Operator) && Operator.Includes(Viewer))
	assert.False(t, Viewer.Includes(Operator) || Role("").Includes(Viewer) || Administrator.Includes(""))
}

func TestBadInputIsRefused(t *testing.T) {
	d, _ := openDirectory(t, "")
	for message, c := range map[string]struct {
		name, password string
		grant          Grant
	}{
		"invalid name":            {"token/ci", "long enough", viewer},
		"at least 8":              {"ann", "short", viewer},
		"at most 72":              {"ann", strings.Repeat("x", 73), viewer},
		"invalid role":            {"ann", "long enough", Grant{Role: "root"}},
		"invalid element pattern": {"ann", "long enough", Grant{Viewer, Scope{Elements: []string{"enc-["}}}},
	} {
		_, err := d.AddUser(t.Context(), c.name, c.password, c.grant)
		assert.ErrorIs(t, err, ErrInvalid)
		assert.ErrorContains(t, err, message)
	}
	addToken(t, d, never)
	for _, name := range []string{"ci", FixedToken} {
		_, _, err := d.AddToken(t.Context(), name, viewer, never)
		assert.ErrorIs(t, err, ErrExists)
	}
}

func TestEverythingOutlastsARestartAndNoSecretIsStored(t *testing.T) {
	const fixed, password = "from-the-environment", "correct horse"
	d, s := openDirectory(t, fixed)
	must(d.AddUser(t.Context(), "ann", password, Grant{Operator, Scope{Elements: []string{"enc-*"}}}))
	token := addToken(t, d, never)
	anns, fixeds := signIn(t, d, Credentials{Name: "ann", Password: password}), signIn(t, d, Credentials{Token: fixed})

	again := must(Open(t.Context(), s, fixed))
	assert.Equal(t, "token/ci", must(again.ByToken(token)).String())
	assert.Equal(t, []string{"enc-*"}, must(again.BySession(anns)).Elements)
	assert.Equal(t, Administrator, must(again.BySession(fixeds)).Role)
	assert.False(t, known(must(Open(t.Context(), s, "another")).BySession(fixeds)))

	stored := fmt.Sprintf("%s", must(s.ReadOwned(t.Context(), "")))
	require.Contains(t, stored, "enc-*")
	for _, secret := range []string{fixed, digest(fixed), password, token, anns, fixeds} {
		assert.NotContains(t, stored, secret)
	}
}

func TestReloadSeesAnotherNodesChanges(t *testing.T) {
	here, s := openDirectory(t, "")
	token := addToken(t, must(Open(t.Context(), s, "")), never)
	require.False(t, known(here.ByToken(token)))
	require.NoError(t, here.Reload(t.Context()))
	assert.True(t, known(here.ByToken(token)))
}

func TestWhatEndsASession(t *testing.T) {
	ctx := t.Context()
	for name, end := range map[string]func(*Directory, Caller) error{
		"signing out":    func(d *Directory, c Caller) error { return d.SignOut(ctx, c) },
		"a new password": func(d *Directory, _ Caller) error { return d.SetPassword(ctx, "ann", "another one") },
		"removal":        func(d *Directory, _ Caller) error { return d.RemoveUser(ctx, "ann") },
	} {
		d, _ := openDirectory(t, "")
		must(d.AddUser(ctx, "ann", "correct horse", viewer))
		secret := signIn(t, d, Credentials{Name: "ann", Password: "correct horse"})
		caller := must(d.BySession(secret))
		stream, cancel := d.WhileValid(ctx, caller)
		require.NoError(t, end(d, caller), name)
		<-stream.Done()
		cancel()
		assert.False(t, known(d.BySession(secret)), name)
	}
}

func TestARevokedTokensSessionsStayEnded(t *testing.T) {
	d, _ := openDirectory(t, "")
	secret := signIn(t, d, Credentials{Token: addToken(t, d, never)})
	require.NoError(t, d.RevokeToken(t.Context(), "ci"))
	addToken(t, d, never)
	assert.False(t, known(d.BySession(secret)))
}

func TestExpiry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, _ := openDirectory(t, "fixed")
		token := addToken(t, d, time.Now().Add(time.Minute))
		stream, cancel := d.WhileValid(t.Context(), must(d.ByToken(token)))
		defer cancel()
		secret, link := signIn(t, d, Credentials{Token: "fixed"}), must(d.NewLink(t.Context(), Holder{KindToken, FixedToken}))
		synctest.Wait()
		require.NoError(t, stream.Err(), "other changes leave a stream alone")

		time.Sleep(linkLifetime)
		assert.Error(t, stream.Err())
		assert.False(t, known(d.ByToken(token)))
		assert.ErrorIs(t, refusal(d, Credentials{Link: link}, client), ErrUnknown)
		assert.True(t, known(d.BySession(secret)))
		time.Sleep(sessionLifetime)
		assert.False(t, known(d.BySession(secret)))
	})
}

func TestALinkWorksOnceAndIsNoSession(t *testing.T) {
	d, _ := openDirectory(t, "fixed")
	link := must(d.NewLink(t.Context(), Holder{KindToken, FixedToken}))
	assert.False(t, known(d.BySession(link)))
	secret := signIn(t, d, Credentials{Link: link})
	assert.ErrorIs(t, refusal(d, Credentials{Link: link}, client), ErrUnknown)
	assert.ErrorIs(t, refusal(d, Credentials{Link: secret}, client), ErrUnknown)
	assert.True(t, known(d.BySession(secret)))
}

func TestSessionsAreBounded(t *testing.T) {
	d, _ := openDirectory(t, "fixed")
	for range maxSessions + 2 {
		signIn(t, d, Credentials{Token: "fixed"})
	}
	assert.Len(t, d.index.Load().sessions, maxSessions)
}

func TestFailedSignInsAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, _ := openDirectory(t, "fixed")
		for i := range clientFailures {
			require.ErrorIs(t, refusal(d, Credentials{Token: "guess"}, fmt.Sprintf("[2001:db8::%d]:80", i)), ErrUnknown)
		}
		assert.ErrorIs(t, refusal(d, Credentials{Token: "fixed"}, "[2001:db8::ff]:80"), ErrTooOften)
		assert.NoError(t, refusal(d, Credentials{Token: "fixed"}, client))
		time.Sleep(failureWindow)
		assert.NoError(t, refusal(d, Credentials{Token: "fixed"}, "[2001:db8::ff]:80"))

		for i := range nameFailures + 1 {
			_, ok := d.failures.attempt(fmt.Sprintf("127.0.1.%d:80", i), "ann")
			assert.Equal(t, i < nameFailures, ok)
		}
	})
}

func TestAnUnknownNameCostsAsMuchAsAKnownOne(t *testing.T) {
	assert.ErrorIs(t, bcrypt.CompareHashAndPassword([]byte(decoyHash), nil), bcrypt.ErrMismatchedHashAndPassword)
	assert.Equal(t, bcrypt.DefaultCost, must(bcrypt.Cost([]byte(decoyHash))))
}

func TestTheFirstStartMakesOneToken(t *testing.T) {
	d, _ := openDirectory(t, "")
	file := filepath.Join(t.TempDir(), "token")
	require.True(t, must(d.EnsureAdministrator(t.Context(), file)))
	assert.False(t, must(d.EnsureAdministrator(t.Context(), file)))
	assert.True(t, must(d.ByToken(strings.TrimSpace(string(must(os.ReadFile(file)))))).isFleetAdmin())

	withFixed, _ := openDirectory(t, "fixed")
	assert.False(t, must(withFixed.EnsureAdministrator(t.Context(), file)))
}

func TestAuditKeepsEachUsersNewest(t *testing.T) {
	_, s := openDirectory(t, "")
	audit := &Audit{store: s, kept: 2, pruneEvery: 1}
	for _, i := range []int{0, 1, 1, 1, 1, 0} {
		require.NoError(t, audit.Record(t.Context(), AuditEntry{User: fmt.Sprint("u", i%2), Element: "e", Detail: strings.Repeat("é", 5000)}))
	}
	ids := func(q AuditQuery) (ids []int64) {
		q.Limit = 10
		for _, e := range must(audit.Entries(t.Context(), q)) {
			assert.Equal(t, strings.Repeat("é", maxAuditText/2)+"…", e.Detail)
			ids = append(ids, e.ID)
		}
		return ids
	}
	assert.Equal(t, []int64{6, 5, 4, 1}, ids(AuditQuery{}))
	assert.Equal(t, []int64{1}, ids(AuditQuery{User: "u0", Element: "e", Before: 5}))
	assert.Empty(t, ids(AuditQuery{Element: "other"}))
}

func TestSigningInWorksOnAFullDisk(t *testing.T) {
	d, s := openDirectory(t, "the-token")
	must(s.Writer().Exec(`PRAGMA max_page_count = 1`))
	s.Write(store.Record{Kind: "large", Data: make([]byte, 1<<20)})
	secret := signIn(t, d, Credentials{Token: "the-token"})
	require.ErrorIs(t, s.Sync(t.Context()), store.ErrFull)
	assert.Equal(t, Administrator, must(d.BySession(secret)).Role)
	must(s.Writer().Exec(`PRAGMA max_page_count = 100000`))
}
