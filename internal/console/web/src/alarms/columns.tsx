import type { Alarm } from "../api/types";
import { keyed } from "../lib/format";
import { elementLink, link } from "../lib/router";
import { path } from "../lib/url";
import { SeverityBadge } from "../ui/badges";
import type { Column } from "../ui/Grid";

export const subjectOf = ({ parameter, key }: Pick<Alarm, "parameter" | "key">) => (parameter ? keyed(parameter, key) : "Communication");

export const exchangeLink = (alarm: Alarm, event?: string) => link(path`/alarms/${alarm.id}`, { event });

export const mentions = (alarm: Alarm, search: string) =>
  `${alarm.element} ${subjectOf(alarm)} ${alarm.display}`.toLowerCase().includes(search.trim().toLowerCase());

/** The columns that the active alarms and the history share. */
export function alarmColumns<T>(alarmOf: (row: T) => Alarm, linkOf: (row: T) => string, sortable: boolean): Column<T>[] {
  const element = (alarm: Alarm) => (
    <a class="name clip" href={elementLink(alarm.element)}>
      {alarm.element}
    </a>
  );
  const value = (row: T) => (
    <a class="clip plain" href={linkOf(row)} title="See the exchange that caused it">
      {alarmOf(row).display || "—"} {alarmOf(row).stale && <span class="stale-mark">stale</span>}
    </a>
  );
  return [
    { id: "severity", title: "Severity", width: [120, 0], sortable, cell: (row) => <SeverityBadge severity={alarmOf(row).severity} /> },
    { id: "element", title: "Element", width: [110, 2], sortable, cell: (row) => element(alarmOf(row)) },
    { id: "parameter", title: "Parameter", width: [130, 2], sortable, cell: (row) => <span class="clip">{subjectOf(alarmOf(row))}</span> },
    { id: "value", title: "Value", width: [100, 2], cell: value },
  ];
}
