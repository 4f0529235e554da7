-- +goose Up
-- Times are Unix milliseconds, and 0 until they come.
CREATE TABLE jobs (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    element    TEXT NOT NULL,
    group_id   INTEGER NOT NULL,
    user       TEXT NOT NULL,
    status     INTEGER NOT NULL,
    error      TEXT NOT NULL DEFAULT '',
    created    INTEGER NOT NULL,
    started    INTEGER NOT NULL DEFAULT 0,
    finished   INTEGER NOT NULL DEFAULT 0,
    total_rows INTEGER NOT NULL DEFAULT 0,
    rows_read  INTEGER NOT NULL DEFAULT 0,
    row_bytes  INTEGER NOT NULL DEFAULT 0,
    event      INTEGER NOT NULL DEFAULT 0,
    callback   BLOB -- the sealed URL, until it has been called
);

-- A job's rows as lines of JSON, in chunks. The chunk holds the rows from first up to, but not including, beyond.
CREATE TABLE job_rows (
    job    INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    first  INTEGER NOT NULL,
    beyond INTEGER NOT NULL,
    lines  BLOB NOT NULL,
    PRIMARY KEY (job, beyond)
);
