import { signal } from "@preact/signals";
import { asProblem, get, getAll, send } from "../api/client";
import type { Param, Queues, Reading, StreamEvent, Value } from "../api/types";
import { pause } from "../lib/clock";
import { linkWith } from "../lib/router";
import { path } from "../lib/url";
import { judge, type Outcome } from "./outcome";

export interface Target {
  element: string;
  /** A write parameter or, when a row is added or deleted, its table. */
  write: Param;
  read?: Param;
  /** The row, for a cell or a deletion. */
  key?: string;
}

export interface Write extends Outcome {
  target: Target;
  /** The view in which it was made. */
  view: string;
  /** Its event in the stream, once Pollux has taken it. */
  seq?: number;
  /** Its request may still be on the way, so another must wait. */
  busy: boolean;
}

const readBackTime = 30_000;
/** A success is taken down after this, before it can be mistaken for news of a later value. */
const successTime = 30_000;

export const needsAttention = ({ phase }: Outcome) => ["failed", "unconfirmed", "unknown"].includes(phase);

/** The latest write to each target. They are followed on when the user turns to another page. */
export const writes = signal(new Map<string, Write>());

const idOf = ({ element, write, key }: Target) => JSON.stringify([element, write.id, key]);

export const writeTo = (target: Target) => writes.value.get(idOf(target));

export function dismiss(target: Target) {
  writes.value = new Map([...writes.value].filter(([id]) => id !== idOf(target)));
}

/** Pollux's answer to a set. */
export interface Receipt {
  seq: number;
}

/** A refusal changed nothing. After any other failure, nobody knows. */
export const isRefusal = (error: unknown) => Math.floor(asProblem(error).status / 100) === 4;

/** Sets a parameter, once, and follows what comes of it. */
export function startWrite(target: Target, value: Value) {
  if (writeTo(target)?.busy) return;
  const route = path`/elements/${target.element}/parameters/${target.write.id}`;
  void trackWrite(target, send("PUT", route, { value, key: target.key }), value);
}

/** Shows what comes of a set that has been asked for. A read twin is compared with the value. */
export async function trackWrite(target: Target, receipt: Promise<Receipt>, value: Value = null) {
  const view = linkWith({});
  let write: Write = { target, view, phase: "queued", busy: true };
  const show = () => (writes.value = new Map(writes.value).set(idOf(target), write));
  const report = (next: Omit<Write, "target" | "view">) => {
    if (writeTo(target) !== write) return false; // it has been dismissed, or a newer one has its place
    write = { target, view, seq: write.seq, ...next };
    show();
    return true;
  };
  show();
  try {
    const { seq } = await receipt;
    report({ phase: "queued", seq, busy: true });
    for await (const progress of follow(target, value, seq)) if (!report(progress)) return;
    if (!needsAttention(write)) setTimeout(() => writeTo(target) === write && dismiss(target), successTime);
  } catch (error) {
    const refused = !write.seq && isRefusal(error);
    report({ phase: refused ? "failed" : "unknown", detail: asProblem(error).message, final: true, busy: false });
  }
}

async function* follow({ element, read, key }: Target, value: Value, seq: number): AsyncGenerator<Outcome & { busy: boolean }> {
  const route = path`/elements/${element}`;
  const caused = new Map<number, StreamEvent>();
  let [after, idleLooks, deadline] = [seq - 1, 0, 0];
  for (let look = 0; ; look++) {
    // The queues are read first, so that the events are complete if these are idle. A group that passes from a
    // script to a queue is in neither for a moment, which is why it takes two looks.
    idleLooks = idleLooks > 1 || isIdle(await get<Queues>(`${route}/queues`)) ? idleLooks + 1 : 0;
    for (const event of await getAll<StreamEvent>(`${route}/stream`, { after })) {
      if (event.seq === seq || caused.has(event.parent ?? 0)) caused.set(event.seq, event);
      after = event.seq;
    }
    const idle = idleLooks > 1;
    if (!idle) deadline = performance.now() + readBackTime;
    const reading = idle && read && !read.secret ? await get<Reading>(`${route}/parameters/${read.id}`, { key }) : undefined;
    const outcome = judge({ value, events: [...caused.values()], idle, reading, overdue: performance.now() > deadline });
    yield { ...outcome, busy: !idle && !outcome.final };
    if (outcome.final) return;
    await pause(look < 10 ? 200 : 1000);
  }
}

const isIdle = ({ queues, entry_points }: Queues) =>
  queues.every(({ running, waiting }) => ![running, ...waiting].some((work) => work?.cause === "set")) &&
  entry_points.every(({ running }) => running?.kind !== "qaction");
