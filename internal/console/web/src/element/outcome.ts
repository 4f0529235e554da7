// Judges a write by what came of it.
import type { Reading, StreamEvent, Value } from "../api/types";

export interface Outcome {
  /** "set" is a write that no request came of, and "unknown" one whose fate cannot be told. */
  phase: "queued" | "sent" | "confirmed" | "set" | "unconfirmed" | "failed" | "unknown";
  detail?: string;
  /** Nothing more is expected. */
  final?: boolean;
}

export interface Evidence {
  value: Value;
  /** The set, and all that descends from it. */
  events: StreamEvent[];
  /** No group of a set runs or waits. */
  idle: boolean;
  /** The read twin, if it can be compared. */
  reading?: Reading;
  /** The time to wait for a read-back is over. */
  overdue: boolean;
}

export function sameValue(a: Value, b: Value): boolean {
  if (typeof a === "string" && typeof b === "string") return a === b;
  const [x, y] = [String(a).trim(), String(b).trim()];
  return [x, y].every((text) => /^-?\d+$/.test(text)) ? BigInt(x) === BigInt(y) : x !== "" && y !== "" && Number(x) === Number(y);
}

export function judge({ value, events, idle, reading, overdue }: Evidence): Outcome {
  const request = events.find(({ type }) => type === "request");
  const response = events.find(({ type }) => type === "response");
  const error = events.find(({ type }) => type === "error");
  if (error) return { phase: "failed", detail: explain(error, events), final: true };
  if (!events.length) return { phase: "unknown", detail: "The stream no longer holds it", final: true };
  if (!idle) return { phase: request ? "sent" : "queued" };
  if (!request) return { phase: "set", detail: "No request came of it", final: true };
  if (!response) return { phase: "unknown", detail: "It was cut short, and may have reached the device", final: true };

  const answer = `The device answered ${events.findLast(({ type }) => type === "response")?.status}`;
  if (!reading) return { phase: "sent", detail: answer, final: true };
  // A value that the set itself copied, or that was read before the request, proves nothing.
  const fresh = !reading.stale && (reading.seq ?? 0) > response.seq;
  const reread =
    fresh || (!reading.stale && (reading.seq ?? 0) < (events[0]?.seq ?? 0) && Date.parse(reading.read_at ?? "") > Date.parse(request.time));
  if (reread && sameValue(reading.value, value)) return { phase: "confirmed", detail: `Read back as ${reading.display}`, final: true };
  if (!overdue)
    return { phase: "sent", detail: reread ? `The device still reports ${reading.display}` : `${answer}; waiting for a read-back` };
  return {
    phase: "unconfirmed",
    detail: reread ? `The device reports ${reading.display}` : `${answer}; nothing read it back`,
    final: true,
  };
}

/** A failure must not tempt anyone to repeat a write that the device has carried out. */
function explain(error: StreamEvent, events: StreamEvent[]): string {
  const taken = events.some(({ seq, status = 0 }) => seq < error.seq && status >= 200 && status < 300);
  const unanswered = ["timeout", "closed", "malformed", "too_large"].includes(error.cause ?? "");
  return `${error.message}${taken || unanswered ? ". The device may have carried it out." : ""}`;
}
