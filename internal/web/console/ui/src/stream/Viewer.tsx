import { Activity, History, SearchX } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { EventType, StreamEvent } from "../api/types";
import { param, refine, route } from "../lib/router";
import { Search, Segments, Select } from "../ui/controls";
import { Empty } from "../ui/notices";
import { Detail } from "./Detail";
import { replyAt } from "./exchange";
import { Tree } from "./Tree";
import { forestOf, rowsOf } from "./forest";

const levels: Record<string, EventType[]> = {
  steps: ["trigger", "action"],
  traffic: ["timer", "trigger", "action", "group", "qaction", "extract", "log"],
  logic: ["request", "response"],
};

interface Props {
  events: StreamEvent[];
  /** The event to show when the address names none. */
  fallback?: number;
  tools?: ComponentChildren;
  onSpace?(): void;
}

/** The Stream Viewer, for a live stream or a stored exchange. */
export function Viewer({ events, fallback, tools, onSpace }: Props) {
  const [folded, setFolded] = useState<ReadonlySet<number>>(new Set());
  const [show, level, search] = [param("show"), param("level"), param("q").trim().toLowerCase()];
  const forest = useMemo(() => forestOf(events), [events]);
  const rows = useMemo(() => rowsOf(forest, { show, search, hidden: levels[level] ?? [], folded }), [forest, show, search, level, folded]);
  const seq = Number(route.value.query.get("seq") ?? fallback);
  const gone = !forest.bySeq.has(seq) && seq < (events.at(-1)?.seq ?? 0);
  const selected = gone ? replyAt(forest, Date.parse(param("read"))) : forest.bySeq.get(seq);

  function fold(seq: number) {
    const next = new Set(folded);
    if (!next.delete(seq)) next.add(seq);
    setFolded(next);
  }

  return (
    <section class="card fill">
      <div class="toolbar">
        <Search label="Search events" hint="Names, values, headers and bodies" />
        <Segments
          label="Chains"
          options={[
            ["", "All"],
            ["sets", "Sets"],
            ["errors", "Errors"],
          ]}
          value={show}
          onChange={(show) => refine({ show })}
        />
        <Select
          label="Events"
          options={[
            ["", "Every event"],
            ["steps", "No triggers or actions"],
            ["traffic", "Traffic only"],
            ["logic", "Logic only"],
          ]}
          value={level}
          onChange={(level) => refine({ level })}
        />
        <span class="push" />
        {tools}
      </div>
      <div class="viewer">
        <Tree rows={rows} selected={selected} folded={folded} onFold={fold} onSpace={onSpace}>
          {events.length ? (
            <Empty icon={SearchX} title="Nothing matches yet">
              New events that match appear here as they happen.
            </Empty>
          ) : (
            <Empty icon={Activity} title="Nothing has happened yet">
              Timers, sets and their traffic appear here while the element runs.
            </Empty>
          )}
        </Tree>
        {selected && <Detail node={selected} forest={forest} search={search} standsIn={gone} />}
        {gone && !selected && (
          <aside class="detail">
            <Empty icon={History} title="That event has made way for newer ones">
              The stream keeps recent traffic, and errors and sets for longer. While you look, it keeps more.
            </Empty>
          </aside>
        )}
      </div>
    </section>
  );
}
