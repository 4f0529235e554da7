// Between an element's settings and the fields of its form.
import { Problem } from "../api/client";
import type { Settings, Value } from "../api/types";

export const pairLines = (pairs: Record<string, Value> = {}) =>
  Object.entries(pairs)
    .map(([key, value]) => `${key}=${value ?? ""}`)
    .join("\n");

/** Reads KEY=VALUE lines. Lines that were not touched keep their values as they were, type and line breaks included. */
function pairsOf<T extends Value>(field: string, text: string, before?: Record<string, T>): Record<string, T | string> | undefined {
  if (text === pairLines(before)) return before;
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, key, value = ""] = /^([^=]+)=(.*)$/.exec(line) ?? [];
      if (key) return [key.trim(), value.trim()];
      const message = `"${line}" is not KEY=VALUE`;
      throw new Problem(422, message, [{ location: `body.${field}`, message }]);
    }),
  );
}

/** The settings after an edit. Those that the form has no field for are kept. */
export function settingsFrom(form: FormData, before: Settings): Settings {
  const exact = (name: string) => String(form.get(name) ?? "").replaceAll("\r\n", "\n");
  const text = (name: string) => exact(name).trim() || undefined;
  const tls = {
    ...before.tls,
    ca: text("ca"),
    fingerprint: text("fingerprint"),
    insecure: form.has("insecure") || undefined,
    legacy: form.has("legacy") || undefined,
  };
  const connections = form.getAll("connections").map((address) => ({ address: String(address).trim() }));
  return {
    ...before,
    name: text("name"),
    protocol: text("protocol"),
    address: text("address"),
    connections: connections.slice(0, connections.findLastIndex(({ address }) => address) + 1),
    username: text("username"),
    password: exact("password") || undefined,
    labels: pairsOf("labels", exact("labels"), before.labels),
    parameters: pairsOf("parameters", exact("parameters"), before.parameters),
    timeout: text("timeout"),
    retries: text("retries") ? Number(text("retries")) : undefined,
    min_gap: text("min_gap"),
    alarms: text("alarms"),
    trends: text("trends"),
    tls: Object.values(tls).some(Boolean) ? tls : undefined,
  };
}
