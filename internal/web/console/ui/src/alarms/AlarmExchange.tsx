import { Activity, ChartLine } from "lucide-preact";
import { get } from "../api/client";
import { useResource } from "../api/resource";
import type { Alarm, List, StreamEvent } from "../api/types";
import { capital, dateTime } from "../lib/format";
import { param, streamLink } from "../lib/router";
import { path } from "../lib/url";
import { Viewer } from "../stream/Viewer";
import { trendLink } from "../trends/series";
import { SeverityBadge } from "../ui/badges";
import { Loaded } from "../ui/notices";
import { ownerLink, ownerOf, subjectOf } from "./columns";
import type { AlarmEvent } from "./History";

const margin = 15 * 60_000;

/** The exchange that was stored with an alarm, which outlasts the stream. */
export function AlarmExchange({ id }: { id: string }) {
  const event = param("event");
  const history = useResource(id, (signal) => get<List<AlarmEvent>>("/alarms/history", { alarm: id }, signal));
  const exchange = useResource(`${id} ${event}`, (signal) => get<List<StreamEvent>>(path`/alarms/${id}/exchange`, { event }, signal));
  const items = history.data?.items;
  const entry = items?.find((item) => item.id === event) ?? items?.[0];
  if (entry && !entry.alarm.element) return <Fault entry={entry} />;
  return (
    <div class="page">
      {entry && <Heading entry={entry} />}
      <Loaded from={exchange}>{({ items }) => <Viewer events={items} fallback={items.at(-1)?.seq} />}</Loaded>
    </div>
  );
}

/** A fault of Pollux itself has a cause, and no exchange. */
function Fault({ entry: { alarm, type, time } }: { entry: AlarmEvent }) {
  return (
    <div class="page">
      <header class="page-head">
        <div>
          <Title alarm={alarm} />
          <div class="line muted">
            {capital(type)} {dateTime(time)}
          </div>
        </div>
      </header>
      <p>{capital(alarm.display)}</p>
    </div>
  );
}

const Title = ({ alarm }: { alarm: Alarm }) => (
  <div class="line">
    <h1>
      <a class="plain" href={ownerLink(alarm)}>
        {ownerOf(alarm)}
      </a>
      : {subjectOf(alarm)}
    </h1>
    <SeverityBadge severity={alarm.severity} />
  </div>
);

function Heading({ entry: { alarm, type, time } }: { entry: AlarmEvent }) {
  const series = { element: alarm.element, param: alarm.parameter_id, key: alarm.key };
  return (
    <header class="page-head">
      <div>
        <Title alarm={alarm} />
        <div class="line muted">
          {capital(type)} {dateTime(time)}
          {alarm.display && `${alarm.kind === "value" ? ", at" : ":"} ${alarm.display}`}. Below is the exchange that made it{" "}
          {capital(alarm.severity)}, which may be earlier.
        </div>
      </div>
      <div class="line tight push">
        {alarm.parameter && (
          <a class="button" href={trendLink(series, { from: Date.parse(alarm.since) - margin, to: Date.parse(time) + margin })}>
            <ChartLine /> Trend
          </a>
        )}
        <a class="button" href={streamLink(alarm.element)}>
          <Activity /> Live stream
        </a>
      </div>
    </header>
  );
}
