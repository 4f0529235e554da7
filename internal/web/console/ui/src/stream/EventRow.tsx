import { ChevronDown, ChevronRight, CornerDownRight } from "lucide-preact";
import type { StreamEvent } from "../api/types";
import { classes, count, duration, keyed, literal, timeOfDay } from "../lib/format";
import { describe, Kind, toneOf } from "./describe";
import type { Node, TreeRow } from "./forest";

interface Props {
  id: string;
  row: TreeRow;
  selected: boolean;
  /** It led to the selected event. */
  cause: boolean;
  folded: boolean;
  onSelect(): void;
  onFold(): void;
}

const maxIndent = 14;

export function EventRow({ id, row: { node, depth, branches, matches, changes }, selected, cause, folded, onSelect, onFold }: Props) {
  const { event, chain } = node;
  const [title, note] = describe(event);
  const root = !node.parent && !changes;
  const took = root ? chain.end - chain.start : node.end - node.start;
  const fold = (click: MouseEvent) => {
    click.stopPropagation();
    onFold();
  };
  return (
    <div
      id={id}
      class={classes("event", toneOf(event), depth === 0 && "root", cause && "cause", matches && "matches", chain.failed && "failed")}
      role="treeitem"
      aria-level={depth + 1}
      aria-selected={selected && !changes}
      aria-expanded={branches ? !folded : undefined}
      onClick={onSelect}
    >
      <time>{!changes && (depth === 0 ? timeOfDay(event.time) : `+${duration(Math.max(0, node.start - chain.start))}`)}</time>
      <div class={classes("what", changes && "changed")} style={{ "--depth": Math.min(depth, maxIndent) }}>
        <span class="twist" onClick={branches ? fold : undefined}>
          {changes ? <CornerDownRight /> : branches && (folded ? <ChevronRight /> : <ChevronDown />)}
        </span>
        {changes ? (
          <Changed event={event} />
        ) : (
          <>
            <Kind event={event} />
            <span class="clip">
              <strong>{title}</strong> <span class="muted">{note}</span>
            </span>
          </>
        )}
      </div>
      {!changes && <Bar node={node} whole={root} />}
      {!changes && <span class="took">{event.running ? "running" : took > 0 && duration(took)}</span>}
    </div>
  );
}

const listed = 8;

const Changed = ({ event: { changes = [], changed = 0 } }: { event: StreamEvent }) => (
  <span class="clip">
    {changes.slice(0, listed).map(({ name, key, value, removed }) => (
      <span class="change">
        {keyed(name, key)} <b>{removed ? "removed" : literal(value).slice(0, 60)}</b>
      </span>
    ))}
    {changed > listed && <span class="muted">and {count(changed - listed)} more</span>}
  </span>
);

/** An event's place in the time of its chain. Waiting is hatched. */
function Bar({ node: { asked, start, end, chain }, whole }: { node: Node; whole: boolean }) {
  const percent = (ms: number) => `${(100 * ms) / (chain.end - chain.start || 1)}%`;
  return (
    <div class="waterfall" aria-hidden="true">
      {whole && chain.end > chain.start && <i class="span" />}
      {asked < start && <i class="wait" style={{ left: percent(asked - chain.start), width: percent(start - asked) }} />}
      <i style={{ left: percent(start - chain.start), width: percent(end - start) }} />
    </div>
  );
}
