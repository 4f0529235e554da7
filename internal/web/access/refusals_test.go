package access

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFloodOfRefusalsIsCountedAndNotListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, s := openDirectory(t, "")
		audit := NewAudit(s)
		record := func(user string, status int) {
			require.NoError(t, audit.Record(t.Context(), AuditEntry{User: user, Element: strings.Repeat("x", 2000), Status: status}))
		}
		entries := func(user string) []AuditEntry {
			return must(audit.Entries(t.Context(), AuditQuery{User: user, Limit: 10_000}))
		}
		for range 5000 {
			record("flood", 403)
		}
		listed := entries("flood")
		assert.Len(t, listed, refusalsAtOnce+1)
		assert.Contains(t, listed[0].Detail, "only counted")
		assert.Equal(t, strings.Repeat("x", maxRefusalText)+"…", listed[0].Element)

		record("other", 403)
		record("flood", 200)
		assert.Len(t, entries("other"), 1)
		assert.Equal(t, 200, entries("flood")[0].Status, "what was done is always listed")

		time.Sleep(refusalPeriod)
		record("flood", 404)
		assert.Contains(t, entries("flood")[0].Detail, "after 4899 refusals")
	})
}
