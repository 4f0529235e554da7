import type { ComponentChildren } from "preact";
import type { FleetElement } from "../api/types";
import { useState, useEffect } from "preact/hooks";
import { capital } from "../lib/format";
import { elementLink } from "../lib/router";
import { SeverityIcon } from "../ui/badges";
import { useVirtual } from "../ui/virtual";

const [brickWidth, brickHeight] = [170, 76];

/** The fleet as tiles that can be read across a room. */
export function Wall({ elements, children }: { elements: FleetElement[]; children: ComponentChildren }) {
  const [across, setAcross] = useState(1);
  const list = useVirtual(Math.ceil(elements.length / across), brickHeight);
  useEffect(() => setAcross(Math.max(1, Math.floor(list.width / brickWidth))), [list.width]);
  return (
    <div ref={list.scroller} class="wall" onScroll={list.measure}>
      <div style={{ height: `${list.height}px` }}>
        <div class="bricks" style={{ "--across": across, translate: `0 ${list.offset}px` }}>
          {elements.slice(list.first * across, list.end * across).map(({ name, severity, state }) => (
            <a key={name} class={`brick ${severity} is-${state}`} href={elementLink(name)}>
              <strong class="clip">{name}</strong>
              <span>
                <SeverityIcon severity={severity} /> {capital(severity)}
                {state !== "active" && state !== severity && ` · ${state}`}
              </span>
            </a>
          ))}
        </div>
      </div>
      {!elements.length && children}
    </div>
  );
}
