package access

import (
	"context"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/protocols/value"
)

const (
	auditKept    = 1_000_000 // entries of each user, so that nobody can push out another's
	pruneEvery   = 1000      // entries
	maxAuditText = 2000      // bytes of one field
)

// AuditEntry is one attempt to change something.
type AuditEntry struct {
	ID      int64     `json:"id"`
	Time    time.Time `json:"time"`
	User    string    `json:"user" doc:"A user's name, or token/NAME; empty for a failed sign-in."`
	Client  string    `json:"client" doc:"The address that the request came from."`
	Action  string    `json:"action" doc:"The route's operation id."`
	Element string    `json:"element,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	Status  int       `json:"status" doc:"The HTTP status of the reply."`
	Node    string    `json:"node,omitempty" doc:"In a cluster, the node whose log has the entry, and which counts its id."`
}

// refused reports whether the request changed nothing. Status 499 does not count: the client may have disconnected
// after the change.
func (e *AuditEntry) refused() bool { return e.Status >= 400 && e.Status < 499 }

// AuditQuery picks entries. An empty field matches all.
type AuditQuery struct {
	User, Element string
	Before        int64 // an entry's id
	Limit         int
}

// Audit is the log of who did what.
type Audit struct {
	store            *store.Store
	kept, pruneEvery int64
	refusals         refusals
}

// NewAudit returns the audit log in a store.
func NewAudit(s *store.Store) *Audit {
	return &Audit{store: s, kept: auditKept, pruneEvery: pruneEvery, refusals: refusals{byUser: map[string]*refusalBudget{}}}
}

// Record gives an entry its id and time, and returns when it is on disk. If one user's requests are refused very often,
// most of those entries are only counted.
func (a *Audit) Record(ctx context.Context, e AuditEntry) error {
	if e.refused() && !a.refusals.admit(&e) {
		return nil
	}
	result, err := a.store.Writer().ExecContext(ctx,
		`INSERT INTO audit (time, user, client, action, element, detail, status) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		time.Now().UnixMilli(), e.User, e.Client, e.Action, value.Shorten(e.Element, maxAuditText), value.Shorten(e.Detail, maxAuditText), e.Status)
	if err == nil {
		e.ID, err = result.LastInsertId()
	}
	if err == nil && e.ID > a.kept && e.ID%a.pruneEvery == 0 { // the user who writes most is pruned most often
		_, err = a.store.Writer().ExecContext(ctx,
			`DELETE FROM audit WHERE user = ?1 AND id <= (SELECT id FROM audit WHERE user = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`, e.User, a.kept)
	}
	return store.Explain(err)
}

// Entries returns the entries that q picks, newest first.
func (a *Audit) Entries(ctx context.Context, q AuditQuery) ([]AuditEntry, error) {
	where := "true"
	if q.Before > 0 {
		where += " AND id < ?1"
	}
	if q.User != "" {
		where += " AND user = ?2"
	}
	if q.Element != "" {
		where += " AND element = ?3"
	}
	rows, err := a.store.Reader().QueryContext(ctx, `SELECT id, time, user, client, action, element, detail, status FROM audit
		WHERE `+where+` ORDER BY id DESC LIMIT ?4`, q.Before, q.User, q.Element, q.Limit)
	if err != nil {
		return nil, store.Explain(err)
	}
	defer rows.Close()
	var entries []AuditEntry
	for rows.Next() {
		var e AuditEntry
		var millis int64
		if err := rows.Scan(&e.ID, &millis, &e.User, &e.Client, &e.Action, &e.Element, &e.Detail, &e.Status); err != nil {
			return nil, err
		}
		e.Time = time.UnixMilli(millis).UTC()
		entries = append(entries, e)
	}
	return entries, store.Explain(rows.Err())
}
