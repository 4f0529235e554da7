import { useComputed } from "@preact/signals";
import { ChartLine, ChevronLeft, ChevronRight, ZoomIn, ZoomOut } from "lucide-preact";
import { now } from "../lib/clock";
import { dateTime } from "../lib/format";
import { go, linkWith, param, route } from "../lib/router";
import { IconButton, Segments } from "../ui/controls";
import { Empty } from "../ui/notices";
import { seriesOf, seriesText, type Span } from "./series";
import { SeriesPicker } from "./SeriesPicker";
import { TrendCard } from "./TrendCard";

const minute = 60_000;
const ranges = new Map(
  Object.entries({ "5m": 5, "15m": 15, "1h": 60, "6h": 360, "24h": 1440, "7d": 10_080, "30d": 43_200, "1y": 525_600 }),
);
const usual = "15m";

/** The span that the address fixes, if it does. */
function fixedSpan(): Span | undefined {
  const [from, to] = [new Date(Number(param("from"))).getTime(), new Date(Number(param("to"))).getTime()];
  return from < to ? { from, to } : undefined;
}

const liveLength = () => minute * (ranges.get(param("range")) ?? ranges.get(usual) ?? 0);

export function TrendsPage() {
  // A live span moves on when it has grown by about a pixel.
  const end = useComputed(() => {
    const beat = Math.min(minute, Math.max(2000, liveLength() / 1800));
    return Math.ceil(now.value / beat) * beat;
  });
  const fixed = fixedSpan();
  const span = fixed ?? { from: end.value - liveLength(), to: end.value };
  const length = span.to - span.from;
  const chosen = route.value.query.getAll("series");

  function zoom(to?: Span) {
    const next = linkWith({ from: to && Math.round(to.from), to: to && Math.round(to.to) });
    if (next !== location.hash) go(next); // each of the linked charts reports a selection
  }
  const move = (start: number, finish: number) => () => zoom({ from: span.from + start * length, to: span.to + finish * length });

  return (
    <div class="page">
      <header class="page-head">
        <h1>Trends</h1>
        <span class="muted">
          {fixed ? `${dateTime(span.from)} to ${dateTime(span.to)}` : "Live. Drag across a chart to zoom, and double-click to come back."}
        </span>
      </header>
      <div class="toolbar bare">
        <SeriesPicker
          first={seriesOf(chosen.at(-1) ?? "").element}
          onPick={(series) => go(linkWith({ series: [...new Set([...chosen, seriesText(series)])] }))}
        />
        <div class="line tight push">
          <IconButton icon={ChevronLeft} label="Earlier" onClick={move(-0.5, -0.5)} />
          <IconButton icon={ZoomOut} label="Zoom out" onClick={move(-0.5, 0.5)} />
          <IconButton icon={ZoomIn} label="Zoom in" disabled={length < 2000} onClick={move(0.25, -0.25)} />
          <IconButton icon={ChevronRight} label="Later" disabled={!fixed} onClick={move(0.5, 0.5)} />
          <Segments
            label="Range"
            options={[...ranges.keys()].map((range) => [range, range])}
            value={fixed ? "" : param("range") || usual}
            onChange={(range) => go(linkWith({ range, from: "", to: "" }))}
          />
        </div>
      </div>
      <div class="stack charts">
        {chosen.map((text) => (
          <TrendCard
            key={text}
            series={seriesOf(text)}
            span={span}
            onZoom={zoom}
            onRemove={() => go(linkWith({ series: chosen.filter((other) => other !== text) }))}
          />
        ))}
        {!chosen.length && (
          <Empty icon={ChartLine} title="Choose what to chart">
            Pick an element and a parameter above, or click the small chart beside a value on an element's page.
          </Empty>
        )}
      </div>
    </div>
  );
}
