-- +goose Up
-- How many bytes each table of alarms takes, so that its limit can be checked before every write.
-- 256 stands for a row's other columns and its entries in the indexes.
CREATE TABLE alarm_sizes (
    history   INTEGER NOT NULL,
    exchanges INTEGER NOT NULL
);
INSERT INTO alarm_sizes VALUES (
    (SELECT coalesce(sum(length(entry) + 256), 0) FROM alarm_history),
    (SELECT coalesce(sum(length(events) + 256), 0) FROM alarm_exchanges)
);

-- Entries are counted by whoever inserts them, once for each transaction: a trigger would slow a storm by half.
-- +goose StatementBegin
CREATE TRIGGER alarm_history_shrinks AFTER DELETE ON alarm_history
BEGIN UPDATE alarm_sizes SET history = history - length(old.entry) - 256; END;
CREATE TRIGGER alarm_exchanges_grow AFTER INSERT ON alarm_exchanges
BEGIN UPDATE alarm_sizes SET exchanges = exchanges + length(new.events) + 256; END;
CREATE TRIGGER alarm_exchanges_shrink AFTER DELETE ON alarm_exchanges
BEGIN UPDATE alarm_sizes SET exchanges = exchanges - length(old.events) - 256; END;
-- +goose StatementEnd
