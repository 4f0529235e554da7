package jobs

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// chunkSize bounds the memory that writing rows takes, and how long it keeps the database from other writers.
const chunkSize = 256 << 10

const columns = `seq, id, element, group_id, user, status, error, created, started, finished, total_rows, rows_read, event, incarnation`

// jobTable reads and writes the tables jobs and job_rows.
type jobTable struct{ *store.Store }

func (jt jobTable) exec(ctx context.Context, statement string, args ...any) error {
	_, err := jt.Writer().ExecContext(ctx, statement, args...)
	return store.Explain(err)
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(n int64) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.UnixMilli(n).UTC()
}

func now() time.Time { return fromMillis(time.Now().UnixMilli()) }

func (jt jobTable) insert(ctx context.Context, j Job, callback string) (seq int64, err error) {
	var sealed []byte
	if callback != "" {
		sealed = jt.Seal([]byte(callback)) // such URLs often hold a token
	}
	err = jt.Writer().QueryRowContext(ctx,
		`INSERT INTO jobs (id, element, group_id, user, status, created, callback, incarnation) VALUES (?, ?, ?, ?, ?, ?, nullif(?, x''), ?) RETURNING seq`,
		j.ID, j.Element, j.Group, j.User, j.Status, millis(j.Created), sealed, j.Incarnation).Scan(&seq)
	return seq, store.Explain(err)
}

// update stores a job's status. The rows of a failed or cancelled job are deleted.
func (jt jobTable) update(ctx context.Context, j Job) error {
	if j.Status == Failed || j.Status == Cancelled {
		if err := jt.exec(ctx, `DELETE FROM job_rows WHERE job = ?`, j.Order); err != nil {
			return err
		}
	}
	return jt.exec(ctx, `UPDATE jobs SET status = ?2, error = ?3, started = ?4, finished = ?5, total_rows = ?6, event = ?7,
		row_bytes = (SELECT coalesce(sum(length(lines)), 0) FROM job_rows WHERE job = ?1) WHERE seq = ?1`,
		j.Order, j.Status, j.Error, millis(j.Started), millis(j.Finished), j.TotalRows, j.Event)
}

// writeRows stores count rows, each of which appendRow gives as one line of JSON, and returns their size.
func (jt jobTable) writeRows(ctx context.Context, seq int64, count int, appendRow func(to []byte, i int) []byte) (size int, err error) {
	var chunk []byte
	for next := 0; next < count && err == nil; {
		first := next
		for chunk = chunk[:0]; next < count && len(chunk) < chunkSize; next++ {
			chunk = append(appendRow(chunk, next), '\n')
		}
		size += len(chunk)
		err = jt.exec(ctx, `INSERT INTO job_rows (job, first, beyond, lines) VALUES (?, ?, ?, ?)`, seq, first, next, chunk)
	}
	return size, err
}

func (jt jobTable) readRows(ctx context.Context, seq int64, from, to int) ([]json.RawMessage, error) {
	chunks, err := jt.Reader().QueryContext(ctx,
		`SELECT first, lines FROM job_rows WHERE job = ? AND beyond > ? AND first < ? ORDER BY beyond`, seq, from, to)
	if err != nil {
		return nil, store.Explain(err)
	}
	defer chunks.Close()
	rows := make([]json.RawMessage, 0, to-from)
	for chunks.Next() {
		var at int
		var lines []byte
		if err := chunks.Scan(&at, &lines); err != nil {
			return nil, err
		}
		for line := range bytes.Lines(lines) {
			if from <= at && at < to {
				rows = append(rows, line)
			}
			at++
		}
	}
	return rows, store.Explain(chunks.Err())
}

func (jt jobTable) markRead(ctx context.Context, j Job) error {
	return jt.exec(ctx, `UPDATE jobs SET status = ?, rows_read = ? WHERE seq = ?`, j.Status, j.RowsRead, j.Order)
}

// where returns up to limit jobs that meet an SQL condition and that keep accepts, newest first. keep may be nil.
func (jt jobTable) where(ctx context.Context, limit int, keep func(Job) bool, condition string, args ...any) ([]Job, error) {
	rows, err := jt.Reader().QueryContext(ctx, `SELECT `+columns+` FROM jobs WHERE `+condition+` ORDER BY seq DESC`, args...)
	if err != nil {
		return nil, store.Explain(err)
	}
	defer rows.Close()
	var jobs []Job
	for len(jobs) < limit && rows.Next() {
		var j Job
		var created, started, finished int64
		if err := rows.Scan(&j.Order, &j.ID, &j.Element, &j.Group, &j.User, &j.Status, &j.Error,
			&created, &started, &finished, &j.TotalRows, &j.RowsRead, &j.Event, &j.Incarnation); err != nil {
			return nil, err
		}
		j.Created, j.Started, j.Finished = fromMillis(created), fromMillis(started), fromMillis(finished)
		if keep == nil || keep(j) {
			jobs = append(jobs, j)
		}
	}
	return jobs, store.Explain(rows.Err())
}

func (jt jobTable) get(ctx context.Context, id string) (Job, error) {
	found, err := jt.where(ctx, 1, nil, `id = ?`, id)
	if err != nil {
		return Job{}, err
	}
	if len(found) == 0 {
		return Job{}, ErrNotFound
	}
	return found[0], nil
}

// callback returns a job's callback URL if that has not been called yet, and otherwise "".
func (jt jobTable) callback(ctx context.Context, seq int64) (string, error) {
	var sealed []byte
	err := jt.Reader().QueryRowContext(ctx, `SELECT callback FROM jobs WHERE seq = ? AND callback NOT NULL`, seq).Scan(&sealed)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	} else if err != nil {
		return "", store.Explain(err)
	}
	url, err := jt.Unseal(sealed)
	return string(url), err
}

func (jt jobTable) clearCallback(ctx context.Context, seq int64) error {
	return jt.exec(ctx, `UPDATE jobs SET callback = NULL WHERE seq = ?`, seq)
}

// failUnfinished ends the jobs that an earlier process left behind.
func (jt jobTable) failUnfinished(ctx context.Context, reason string) error {
	if err := jt.exec(ctx, `DELETE FROM job_rows WHERE job IN (SELECT seq FROM jobs WHERE finished = 0)`); err != nil {
		return err
	}
	return jt.exec(ctx, `UPDATE jobs SET status = ?, error = ?, finished = ? WHERE finished = 0`, Failed, reason, millis(now()))
}

// prune deletes the finished jobs that have expired, and the oldest beyond the limits on number and size.
// The newest always stays, however large it is.
func (jt jobTable) prune(ctx context.Context, limit, maxBytes int) error {
	return jt.exec(ctx, `DELETE FROM jobs WHERE seq IN (
		SELECT seq FROM (
			SELECT seq, finished, row_number() OVER newest AS place, sum(row_bytes) OVER newest AS bytes
			FROM jobs WHERE finished > 0 WINDOW newest AS (ORDER BY finished DESC, seq DESC))
		WHERE finished <= ? OR place > ? OR place > 1 AND bytes > ?)`, millis(now().Add(-lifetime)), limit, maxBytes)
}
