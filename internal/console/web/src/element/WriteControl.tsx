import { useState } from "preact/hooks";
import type { Discreet, Param, Reading, Value } from "../api/types";
import { keyed } from "../lib/format";
import { confirmThen } from "../ui/Dialog";
import { sameValue } from "./outcome";
import { titleOf } from "./pages";
import { startWrite, type Target, writeTo } from "./writes";

interface Props {
  target: Target;
  reading?: Reading;
  /** Is told when the user has chosen. */
  onChosen?(): void;
}

/** The button, toggle, drop-down or field of a write parameter. */
export function WriteControl({ target, reading, onChosen }: Props) {
  const { write } = target;
  const busy = writeTo(target)?.busy;
  const label = titleOf(write);

  function choose(value: Value, verb: string) {
    onChosen?.();
    if (write.confirm)
      confirmThen(`${target.element}: ${keyed(label, target.key)}`, write.confirm, verb, async () => void startWrite(target, value));
    else void startWrite(target, value);
  }
  /** The second click of a double click is no second wish. */
  const press =
    ({ value, display }: Discreet) =>
    (event: MouseEvent) =>
      event.detail < 2 && choose(value, display);

  if (write.control === "button") {
    return (
      <div class="control">
        {(write.discreets ?? [{ value: 1, display: label }]).map((choice) => (
          <button class="button" disabled={busy} onClick={press(choice)}>
            {choice.display}
          </button>
        ))}
      </div>
    );
  }
  // Each side of a toggle sets its own value, so a reading that changes under the pointer cannot turn a click round.
  if (write.control === "togglebutton" && write.discreets?.length === 2) {
    return (
      <div class="control segments" role="group" aria-label={`Set ${label}`}>
        {write.discreets.map((choice) => (
          <button aria-pressed={!!reading && sameValue(reading.value, choice.value)} disabled={busy} onClick={press(choice)}>
            {choice.display}
          </button>
        ))}
      </div>
    );
  }
  return <Entry write={write} reading={reading} busy={busy} onSet={(value) => choose(value, "Set")} />;
}

/** Nothing is set by typing or choosing alone. A number goes as the text that was typed, so it keeps its digits. */
function Entry({ write, reading, busy, onSet }: { write: Param; reading?: Reading; busy?: boolean; onSet(value: Value): void }) {
  const [draft, setDraft] = useState<string>();
  const choices = write.control === "number" || write.control === "string" ? undefined : write.discreets;
  const current = choices ? choices.findIndex(({ value }) => reading && sameValue(value, reading.value)) : (reading?.value ?? "");
  const shared = {
    "aria-label": `New ${titleOf(write)}`,
    value: draft ?? String(current),
    onInput: (event: Event) => setDraft((event.target as HTMLInputElement).value),
    onKeyDown: (event: KeyboardEvent) => event.key === "Escape" && setDraft(undefined),
  };
  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (draft === undefined || busy) return;
    onSet(choices ? (choices[Number(draft)]?.value ?? null) : draft);
    setDraft(undefined);
  }
  const [low, high] = [write.low?.toString(), write.high?.toString()];
  const range = low || high ? `${low ?? "…"} to ${high ?? "…"} ${write.numeric ? (write.unit ?? "") : "characters"}` : undefined;
  return (
    <form class="control" onSubmit={submit}>
      {choices ? (
        <select {...shared}>
          <option value="-1" disabled hidden />
          {choices.map(({ display }, i) => (
            <option value={i}>{display}</option>
          ))}
        </select>
      ) : write.secret ? (
        <input {...shared} type="password" autocomplete="new-password" title={range} />
      ) : write.numeric ? (
        <input {...shared} type="number" step="any" required title={range} {...(!write.discreets && { min: low, max: high })} />
      ) : (
        <input {...shared} autocomplete="off" title={range} />
      )}
      <button class={draft === undefined ? "button" : "button primary"} disabled={busy || draft === undefined}>
        Set
      </button>
      {range && !choices && draft !== undefined && <small class="range">{range}</small>}
    </form>
  );
}
