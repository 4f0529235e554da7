-- +goose Up
CREATE TABLE records (
    owner TEXT NOT NULL,
    kind  TEXT NOT NULL,
    key   TEXT NOT NULL,
    data  BLOB NOT NULL,
    PRIMARY KEY (owner, kind, key)
);
CREATE INDEX records_by_kind ON records (kind);

-- One row, sealed with the key, so that a wrong or lost key is noticed before anything is written with it.
CREATE TABLE key_check (sealed BLOB NOT NULL);
