import { Server } from "lucide-preact";
import { useEffect, useId, useMemo, useState } from "preact/hooks";
import { matching } from "./filter";
import { fleet } from "./store";

const suggestions = 50;

/** A field that completes an element's name. It picks once the name is whole, or gone. */
export function ElementPicker({ value, onPick }: { value: string; onPick(name: string): void }) {
  const id = useId();
  const [text, setText] = useState(value);
  useEffect(() => setText(value), [value]);
  const all = fleet.value ?? [];
  const found = useMemo(() => matching(all, text, []).slice(0, suggestions), [all, text]);
  function type(name: string) {
    setText(name);
    if (!name || all.some((element) => element.name === name)) onPick(name);
  }
  return (
    <label class="search">
      <Server />
      <input
        type="search"
        list={id}
        placeholder="Element"
        aria-label="Element"
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
      />
      <datalist id={id}>
        {found.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </label>
  );
}
