-- +goose Up
-- An element's incarnation tells it from earlier ones of its name. What is stored so far has none, like its elements.
-- An entry of the alarm history has it in its JSON.
ALTER TABLE jobs ADD COLUMN incarnation TEXT NOT NULL DEFAULT '';

-- Where the audit log shows that an element was deleted, what came before is not its successor's.
CREATE TEMPORARY TABLE deletions (element TEXT PRIMARY KEY, time INTEGER NOT NULL);
INSERT INTO deletions SELECT element, max(time) FROM audit WHERE action = 'delete-element' AND status < 300 GROUP BY element;
UPDATE jobs SET incarnation = 'deleted'
WHERE created <= (SELECT time FROM deletions WHERE element = jobs.element);
UPDATE alarm_history SET entry = CAST(json_set(CAST(entry AS TEXT), '$.incarnation', 'deleted') AS BLOB)
WHERE time <= (SELECT time FROM deletions WHERE element = alarm_history.element);
DROP TABLE deletions;
