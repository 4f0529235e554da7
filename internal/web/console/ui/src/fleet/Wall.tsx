import type { ComponentChildren } from "preact";
import type { FleetElement } from "../api/types";
import { useState, useEffect } from "preact/hooks";
import { capital } from "../lib/format";
import { elementLink } from "../lib/router";
import { isUnwatched, SeverityIcon, StateBadge } from "../ui/badges";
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
          {elements.slice(list.first * across, list.end * across).map((element) => (
            <Brick key={element.name} element={element} />
          ))}
        </div>
      </div>
      {!elements.length && children}
    </div>
  );
}

function Brick({ element }: { element: FleetElement }) {
  const { name, severity, state } = element;
  return (
    <a class={`brick ${severity} is-${state}`} href={elementLink(name)}>
      <strong class="clip">{name}</strong>
      {isUnwatched(element) ? (
        <StateBadge state={state} />
      ) : (
        <span>
          <SeverityIcon severity={severity} /> {capital(severity)}
          {state !== "active" && state !== severity && ` · ${state}`}
        </span>
      )}
    </a>
  );
}
