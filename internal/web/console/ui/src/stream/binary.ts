// Lays out a binary message for reading: as its bindings, or as a hex dump.
import type { Binding } from "../api/types";
import type { Line, Token } from "./pretty";

const bytesPerLine = 16;

/** A binding of the type Null asks for a value, so it shows none. */
export function bindingLine({ oid, name, type, value }: Binding): Line {
  const tokens: Token[] = [["key", oid]];
  if (name) tokens.push(["note", ` (${name})`]);
  if (type !== "Null") tokens.push(["mark", ` = ${type} `], [/^-?[\d.]+$/.test(value) ? "number" : "text", value]);
  return { depth: 0, tokens };
}

export const hexPairs = (hex: string): string[] => hex.match(/../g) ?? [];

export function hexLines(hex: string): Line[] {
  const pairs = hexPairs(hex);
  return Array.from({ length: Math.ceil(pairs.length / bytesPerLine) }, (_, line) => {
    const row = pairs.slice(line * bytesPerLine, (line + 1) * bytesPerLine);
    const text = String.fromCharCode(...row.map((pair) => parseInt(pair, 16))).replace(/[^ -~]/g, ".");
    return {
      depth: 0,
      tokens: [
        ["plain", row.join(" ").padEnd(3 * bytesPerLine)],
        ["note", text],
      ],
    };
  });
}

/** Where a line of the dump starts. */
export const hexOffset = (line: number) => (line * bytesPerLine).toString(16).padStart(4, "0");
