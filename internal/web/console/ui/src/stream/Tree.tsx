import { ArrowDownToLine } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { refine } from "../lib/router";
import { stepFor, useVirtual } from "../ui/virtual";
import { EventRow } from "./EventRow";
import { lineage, type Node, type TreeRow } from "./forest";

interface Props {
  rows: TreeRow[];
  selected?: Node;
  folded: ReadonlySet<number>;
  onFold(seq: number): void;
  onSpace?(): void;
  /** What to show when there are no rows. */
  children: ComponentChildren;
}

const rowHeight = 28;

/** The events by cause, newest last. It follows the end until the user scrolls up or selects something. */
export function Tree({ rows, selected, folded, onFold, onSpace, children }: Props) {
  const id = useId();
  const list = useVirtual(rows.length, rowHeight);
  const [atEnd, setAtEnd] = useState(true);
  const following = atEnd && !selected;
  const at = selected ? rows.findIndex(({ node }) => node === selected) : -1;
  const causes = new Set(selected && lineage(selected));
  const select = (node?: Node) => node && refine({ seq: node.event.seq, read: "" });

  // The row at the top stays there when rows before it come or go.
  const anchor = useRef<{ seq: number; index: number }>(undefined);
  useLayoutEffect(() => {
    const box = list.scroller.current;
    if (!box) return;
    const index = rows.findIndex(({ node }) => node.event.seq === anchor.current?.seq);
    if (following) box.scrollTop = box.scrollHeight;
    else if (anchor.current && index >= 0) box.scrollTop += (index - anchor.current.index) * rowHeight;
    list.measure();
  }, [rows, following]);
  useLayoutEffect(() => {
    const index = rows[list.first]?.changes ? list.first - 1 : list.first;
    const seq = rows[index]?.node.event.seq;
    anchor.current = seq ? { seq, index } : undefined;
  });
  useLayoutEffect(() => {
    if (at >= 0) list.reveal(at);
  }, [selected?.event.seq, at >= 0]);

  function onScroll({ currentTarget }: Event) {
    const { scrollTop, clientHeight, scrollHeight } = currentTarget as HTMLElement;
    setAtEnd(scrollTop + clientHeight > scrollHeight - rowHeight);
    list.measure();
  }

  function onKeyDown(event: KeyboardEvent) {
    const to = stepFor(event.key, at < 0 ? rows.length : at, rows.length, list.page);
    const open = !!selected && rows[at]?.branches && !folded.has(selected.event.seq);
    if (to !== undefined) select((rows[to]?.changes && to > at ? (rows[to + 1] ?? rows[to]) : rows[to])?.node);
    else if (event.key === "ArrowLeft" && selected) open ? onFold(selected.event.seq) : select(selected.parent);
    else if (event.key === "ArrowRight" && selected)
      folded.has(selected.event.seq) ? onFold(selected.event.seq) : select(selected.children[0]);
    else if (event.key === "Escape") refine({ seq: "" });
    else if (event.key === " ") onSpace?.();
    else return;
    event.preventDefault();
  }

  function resume() {
    refine({ seq: "", part: "" });
    setAtEnd(true);
  }

  return (
    <div class="tree-pane">
      <div class="event tree-head" aria-hidden="true">
        <span>Time</span>
        <span>Cause and effect</span>
        <span>Waterfall</span>
        <span class="took">Took</span>
      </div>
      <div
        ref={list.scroller}
        class="tree"
        role="tree"
        aria-label="Events"
        aria-activedescendant={list.indexes.includes(at) ? `${id}-${at}` : undefined}
        tabIndex={0}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: `${list.height}px` }}>
          <div style={{ translate: `0 ${list.offset}px` }}>
            {rows.slice(list.first, list.end).map((row, i) => (
              <EventRow
                key={`${row.node.event.seq} ${row.changes}`}
                id={`${id}-${list.first + i}`}
                row={row}
                selected={row.node === selected}
                cause={causes.has(row.node)}
                folded={folded.has(row.node.event.seq)}
                onSelect={() => select(row.node)}
                onFold={() => onFold(row.node.event.seq)}
              />
            ))}
          </div>
        </div>
        {!rows.length && children}
      </div>
      {!following && list.end < rows.length && (
        <button class="button newest" onClick={resume}>
          <ArrowDownToLine /> Newest
        </button>
      )}
    </div>
  );
}
