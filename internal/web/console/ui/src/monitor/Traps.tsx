import { getAll } from "../api/client";
import { useResource } from "../api/resource";
import { capital, count } from "../lib/format";
import { Card } from "../ui/Card";
import { Age } from "../ui/controls";
import { Figures } from "../ui/Figures";
import { Failure } from "../ui/notices";
import { Table } from "../ui/Table";

type Counter = "received" | "unmatched" | "dropped" | "overflow" | "not_shared";

/** The traps at one node. */
interface TrapStatus extends Record<Counter, number> {
  node: string;
  listen: string;
  recent: { source: string; oid: string; reason: string; count: number; last: string }[];
}

export function Traps() {
  const { data, problem } = useResource("traps", (signal) => getAll<TrapStatus>("/traps", {}, signal), { every: 2000 });
  if (!data?.some(({ listen, received }) => listen || received)) return null;
  const sum = (...counters: Counter[]) => count(data.flatMap((node) => counters.map((name) => node[name])).reduce((a, b) => a + b, 0));
  const addresses = data.filter(({ listen }) => listen).map(({ node, listen }) => (node ? `${listen} (${node})` : listen));
  const unmatched = data.flatMap(({ recent }) => recent).sort((a, b) => Date.parse(b.last) - Date.parse(a.last));
  const figures = { Received: sum("received"), Unmatched: sum("unmatched"), Dropped: sum("dropped", "overflow", "not_shared") };
  return (
    <Card
      title="SNMP traps"
      tools={<span class="muted clip">{addresses.length ? `Listening on ${addresses.join(", ")}` : "Not listening"}</span>}
    >
      <Failure problem={problem} />
      <Figures figures={Object.entries(figures)} />
      {unmatched.length > 0 && (
        <Table
          label="Unmatched traps"
          headings={["Unmatched from", "Trap", "Why", "Count", "Age"]}
          rows={unmatched.map((trap) => [
            <span class="mono">{trap.source}</span>,
            <div class="clip mono" title={trap.oid}>
              {trap.oid || "—"}
            </div>,
            <div class="clip" title={capital(trap.reason)}>
              {capital(trap.reason)}
            </div>,
            count(trap.count),
            <Age time={trap.last} />,
          ])}
        />
      )}
    </Card>
  );
}
