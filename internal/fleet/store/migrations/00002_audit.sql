-- +goose Up
CREATE TABLE audit (
    id      INTEGER PRIMARY KEY,
    time    INTEGER NOT NULL, -- Unix milliseconds
    user    TEXT NOT NULL,
    client  TEXT NOT NULL,
    action  TEXT NOT NULL,
    element TEXT NOT NULL,
    detail  TEXT NOT NULL,
    status  INTEGER NOT NULL
);
CREATE INDEX audit_by_element ON audit (element);
CREATE INDEX audit_by_user ON audit (user);
