// What a user may enter for a parameter.
import type { Param, Reading, Value } from "../api/types";

export const choicesOf = ({ control, discreets }: Param) => (control === "number" || control === "string" ? undefined : discreets);

export function sameValue(a: Value, b: Value): boolean {
  if (typeof a === "string" && typeof b === "string") return a === b;
  const [x, y] = [String(a).trim(), String(b).trim()];
  return [x, y].every((text) => /^-?\d+$/.test(text)) ? BigInt(x) === BigInt(y) : x !== "" && y !== "" && Number(x) === Number(y);
}

export function rangeOf({ low, high, numeric, unit = "" }: Param): string | undefined {
  if ((low ?? high) != null) return `${low ?? "…"} to ${high ?? "…"} ${numeric ? unit : "characters"}`.trim();
}

/** Why a text is no value for a numeric parameter, or "". Pollux has the last word, as this comparison rounds. */
function objection(write: Param, text: string): string {
  if (!text) return "";
  if (!/^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text)) return "Enter a number, such as 1500 or 1.5.";
  const outside = Number(text) < Number(write.low ?? -Infinity) || Number(text) > Number(write.high ?? Infinity);
  return outside && !write.discreets ? `The range is ${rangeOf(write)}.` : "";
}

/** An input's attributes. A browser's own number field is no use: it turns 1,5 into 15, and its arrows round long numbers. */
export const fieldFor = (write: Param) => ({
  ...(write.secret ? { type: "password" as const, autocomplete: "new-password" } : { autocomplete: "off" }),
  title: rangeOf(write),
  onInput: ({ currentTarget: field }: { currentTarget: HTMLInputElement }) =>
    field.setCustomValidity(write.numeric ? objection(write, field.value) : ""),
});

/** The text to start an edit from. One that a field cannot hold whole is not offered, or a small edit would lose the rest. */
export function startingText(reading?: Reading): string {
  const text = String(reading?.value ?? "");
  return reading?.cut || /[\r\n]/.test(text) ? "" : text;
}
