import { type LucideIcon, Search as Lens } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { now } from "../lib/clock";
import { age, dateTime } from "../lib/format";
import { param, refine } from "../lib/router";

/** A search box whose text is in the address, under a name. The key / reaches a page's first one. */
export function Search({ label, name = "q", hint }: { label: string; name?: string; hint?: string }) {
  const inAddress = param(name);
  const [text, setText] = useState(inAddress);
  useEffect(() => setText(inAddress), [inAddress]);
  useEffect(() => {
    if (text === inAddress) return;
    const timer = setTimeout(() => refine({ [name]: text }), 120);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <label class="search" title={hint}>
      <Lens />
      <input type="search" placeholder={label} aria-label={label} value={text} onInput={(event) => setText(event.currentTarget.value)} />
    </label>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: [value: T, text: string][];
  value: string;
  onChange(value: T): void;
}

export const Segments = <T extends string>({ label, options, value, onChange }: ChoiceProps<T>) => (
  <div class="segments" role="group" aria-label={label}>
    {options.map(([option, text]) => (
      <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
        {text}
      </button>
    ))}
  </div>
);

export const Select = ({ label, options, value, onChange }: ChoiceProps<string>) => (
  <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
    {options.map(([option, text]) => (
      <option key={option} value={option}>
        {text}
      </option>
    ))}
  </select>
);

export const IconButton = ({ icon: Icon, label, ...rest }: { icon: LucideIcon; label: string; disabled?: boolean; onClick(): void }) => (
  <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
    <Icon />
  </button>
);

export const IconLink = ({ icon: Icon, label, href }: { icon: LucideIcon; label: string; href: string }) => (
  <a class="icon-button" aria-label={label} title={label} href={href}>
    <Icon />
  </a>
);

export const Tab = ({ href, current, children }: { href: string; current: boolean; children: ComponentChildren }) => (
  <a href={href} aria-current={current ? "page" : undefined}>
    {children}
  </a>
);

export const Field = ({ label, hint, error, children }: { label: string; hint?: string; error?: string; children: ComponentChildren }) => (
  <div class="field">
    <label>
      <span>{label}</span>
      {children}
    </label>
    {error ? <small class="bad-text">{error}</small> : hint && <small>{hint}</small>}
  </div>
);

/** How long ago something was. */
export const Age = ({ time }: { time: string }) => (
  <time dateTime={time} title={dateTime(time)}>
    {age(now.value - Date.parse(time))}
  </time>
);
