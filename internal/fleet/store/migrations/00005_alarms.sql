-- +goose Up
CREATE TABLE alarm_history (
    seq       INTEGER PRIMARY KEY AUTOINCREMENT,
    time      INTEGER NOT NULL, -- Unix milliseconds
    alarm     TEXT    NOT NULL,
    element   TEXT    NOT NULL,
    parameter TEXT    NOT NULL COLLATE NOCASE,
    severity  INTEGER NOT NULL,
    type      TEXT    NOT NULL,
    exchange  TEXT    NOT NULL,
    notify    INTEGER NOT NULL, -- webhooks hear of it
    entry     BLOB    NOT NULL  -- JSON
);
CREATE INDEX alarm_history_by_alarm ON alarm_history (alarm);
CREATE INDEX alarm_history_by_element ON alarm_history (element);
CREATE INDEX alarm_history_by_time ON alarm_history (time);

CREATE TABLE alarm_exchanges (
    id     TEXT    PRIMARY KEY,
    time   INTEGER NOT NULL,
    events BLOB    NOT NULL -- JSON
);

-- The history is also the outbox: each reader has dealt with it up to some entry.
CREATE TABLE alarm_readers (
    name TEXT    PRIMARY KEY,
    seq  INTEGER NOT NULL
);
