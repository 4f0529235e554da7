import type { Value } from "../api/types";

const grouped = new Intl.NumberFormat("en");

export const count = (n: number) => grouped.format(n);

export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A value as the stream shows it, in which empty, "" and 0 differ. */
export const literal = (value: Value | undefined) => (typeof value === "string" ? JSON.stringify(value) : String(value ?? "empty"));

export const keyed = (name: string, key?: string) => (key ? `${name} [${key}]` : name);

/** A measurement with its protocol's decimals. Without those, a small one such as an error rate keeps its first digits. */
export function figure(n: number, decimals?: number): string {
  if (decimals !== undefined) return n.toFixed(decimals);
  return String(Number(Math.abs(n) < 1 ? n.toPrecision(4) : n.toFixed(4)));
}

/** A short time, to three digits. */
export function duration(ms: number): string {
  if (ms >= 60_000) return age(ms);
  return ms >= 999.5 ? `${(ms / 1000).toPrecision(3)} s` : `${ms < 1 ? ms.toFixed(2) : ms.toPrecision(3)} ms`;
}

/** A longer time, in its two largest units. */
export function age(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [minutes, hours, days] = [Math.floor(seconds / 60), Math.floor(seconds / 3600), Math.floor(seconds / 86_400)];
  if (days) return `${days} d ${hours % 24} h`;
  if (hours) return `${hours} h ${minutes % 60} min`;
  return minutes ? `${minutes} min` : `${seconds} s`;
}

export function bytes(n: number): string {
  if (n < 1024) return `${n} B`;
  return n < 1 << 20 ? `${(n / 1024).toFixed(1)} KiB` : `${(n / (1 << 20)).toFixed(1)} MiB`;
}

const local = (time: string | number) => {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
};

/** The local time of day, with milliseconds. */
export const timeOfDay = (time: string | number) => local(time).slice(11, 23);

/** The local date and time, to the second. */
export const dateTime = (time: string | number) => local(time).slice(0, 19).replace("T", " ");

/** Orders names as people do: port-2 before port-10. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** Joins the class names that are given. */
export const classes = (...names: (string | false | null | undefined)[]) => names.filter(Boolean).join(" ");
