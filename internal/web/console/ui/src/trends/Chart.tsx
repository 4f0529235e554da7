import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { capital } from "../lib/format";
import { theme } from "../shell/theme";
import type { Plot, Trend } from "./data";
import type { Span } from "./series";

interface Props {
  label: string;
  plot: Plot;
  span: Span;
  limits: Trend["limits"];
  onZoom(span?: Span): void;
  /** Is told which point is in force under the pointer. */
  onPoint(index?: number): void;
}

type Threshold = { severity: string; value: number };

const thresholdsOf = ({ limits = [], plot }: Props): Threshold[] =>
  plot.states
    ? []
    : limits.flatMap(({ severity, low, high }) => [low, high].flatMap((at) => (at == null ? [] : { severity, value: Number(at) })));

export function Chart(props: Props) {
  const box = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>(undefined);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const host = box.current;
    if (!host) return;
    const plot = (chart.current = new uPlot(
      optionsFor(host, () => latest.current),
      [[], [], [], []],
      host,
    ));
    plot.over.addEventListener("dblclick", () => latest.current.onZoom());
    const observer = new ResizeObserver(() => plot.setSize({ width: host.clientWidth, height: host.clientHeight }));
    observer.observe(host);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [theme.value]);
  useLayoutEffect(() => {
    const { times, values, lows, highs } = props.plot;
    chart.current?.setData([times, highs, lows, values]);
  }, [theme.value, props.plot, props.span.from, props.span.to]);

  return <div ref={box} class="chart" role="img" aria-label={props.label} />;
}

function optionsFor(host: HTMLElement, props: () => Props): uPlot.Options {
  const style = getComputedStyle(host);
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  const axis = {
    stroke: colour("muted"),
    font: `12px ${style.fontFamily}`,
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
  };
  const stepped = { paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false } };
  const state = (value: number) => props().plot.states?.[value]?.slice(0, 16) ?? "";
  return {
    width: host.clientWidth,
    height: host.clientHeight,
    ms: 1,
    padding: [12, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { setScale: false }, bind: { dblclick: () => null }, sync: { key: "trends" } },
    scales: { x: { range: () => [props().span.from, props().span.to] }, y: { range: (_, low, high) => rangeOf(props(), low, high) } },
    axes: [
      { ...axis, space: 90, size: 44, values: timeLabels },
      {
        ...axis,
        size: (_, labels) => Math.max(64, 16 + 7 * Math.max(...(labels ?? []).map((label) => label.length))),
        values: (_, ticks) =>
          ticks.map((tick) => (props().plot.states ? state(tick) : tick.toLocaleString("en", { maximumSignificantDigits: 10 }))),
      },
    ],
    series: [{}, { ...stepped, width: 0 }, { ...stepped, width: 0 }, { ...stepped, stroke: colour("accent"), width: 2 }],
    bands: [{ series: [1, 2], fill: colour("band") }],
    hooks: {
      draw: [(plot) => drawThresholds(plot, thresholdsOf(props()), colour, style.fontFamily)],
      setCursor: [(plot) => props().onPoint(pointAt(plot, props().plot.times))],
      setSelect: [(plot) => zoomToSelection(plot, props().onZoom)],
    },
  };
}

/** uPlot's table of tick formats by interval, with the date beneath a tick where it changes. */
const timeLabels = [
  [28 * 86_400_000, "{YYYY}-{MM}", null, null, null, null, null, null, 1],
  [86_400_000, "{MMM} {D}", "\n{YYYY}", null, null, null, null, null, 1],
  [60_000, "{HH}:{mm}", "\n{MMM} {D}", null, "\n{MMM} {D}", null, null, null, 1],
  [1000, "{HH}:{mm}:{ss}", "\n{MMM} {D}", null, "\n{MMM} {D}", null, null, null, 1],
  [1, "{mm}:{ss}.{fff}", null, null, null, null, null, null, 1],
];

/** The values, and the nearest limit on each side unless it is so far that it would flatten them. */
function rangeOf(props: Props, low: number | null, high: number | null): uPlot.Range.MinMax {
  if (props.plot.states) return [-0.5, Math.max(1, props.plot.states.length) - 0.5];
  if (low === null || high === null) return [0, 1];
  const reach = 4 * (high - low) || Math.abs(high);
  const near = thresholdsOf(props).flatMap(({ value }) => (value > low - reach && value < high + reach ? value : []));
  const [below, above] = [near.filter((at) => at < low), near.filter((at) => at > high)];
  return uPlot.rangeNum(below.length ? Math.max(...below) : low, above.length ? Math.min(...above) : high, 0.1, true);
}

function drawThresholds(plot: uPlot, thresholds: Threshold[], colour: (name: string) => string, font: string) {
  const { ctx, bbox } = plot;
  const scale = devicePixelRatio;
  ctx.save();
  Object.assign(ctx, { font: `600 ${11 * scale}px ${font}`, textAlign: "left", textBaseline: "bottom", lineWidth: scale });
  ctx.setLineDash([6 * scale, 4 * scale]);
  let [lastY, column] = [-Infinity, 0];
  for (const { severity, value } of thresholds.sort((a, b) => b.value - a.value)) {
    const y = Math.round(plot.valToPos(value, "y", true));
    if (y < bbox.top || y > bbox.top + bbox.height) continue;
    [lastY, column] = [y, y - lastY < 18 * scale ? column + 1 : 0]; // labels that would overlap stand side by side
    ctx.strokeStyle = ctx.fillStyle = colour(severity);
    ctx.stroke(new Path2D(`M${bbox.left} ${y}h${bbox.width}`));
    ctx.fillText(`${capital(severity)} ${value}`, bbox.left + (6 + 90 * column) * scale, y - 2 * scale);
  }
  ctx.restore();
}

function pointAt(plot: uPlot, times: number[]): number | undefined {
  const { left = -1 } = plot.cursor;
  const pointed = plot.posToVal(left, "x");
  const index = left < 0 ? -1 : times.findLastIndex((time) => time <= pointed);
  return index < 0 ? undefined : index;
}

function zoomToSelection(plot: uPlot, zoom: Props["onZoom"]) {
  const { left, width } = plot.select;
  plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  if (width > 4) zoom({ from: Math.floor(plot.posToVal(left, "x")), to: Math.ceil(plot.posToVal(left + width, "x")) });
}
