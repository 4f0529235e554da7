import { CircleAlert, CircleCheck, CircleHelp, CircleX, Diamond, Pause, Play, Siren, Square, TriangleAlert, Unplug } from "lucide-preact";
import type { FleetElement, Severity, State } from "../api/types";
import { capital } from "../lib/format";

/** From the worst to the best. */
export const severities: Severity[] = ["timeout", "critical", "major", "minor", "warning", "normal"];

export const worstFirst = (a: { severity: Severity }, b: { severity: Severity }) =>
  severities.indexOf(a.severity) - severities.indexOf(b.severity);

const severityIcons = {
  timeout: Unplug,
  critical: Siren,
  major: TriangleAlert,
  minor: Diamond,
  warning: CircleAlert,
  normal: CircleCheck,
};
const stateIcons = { active: Play, timeout: Unplug, paused: Pause, stopped: Square, error: CircleX };

/** Each severity has a shape of its own, so that colour is never the only sign. */
export function SeverityIcon({ severity }: { severity: Severity }) {
  const Icon = severityIcons[severity];
  return (
    <span class={`severity-icon ${severity}`} role="img" aria-label={severity} title={capital(severity)}>
      <Icon />
    </span>
  );
}

export function SeverityBadge({ severity }: { severity: Severity }) {
  const Icon = severityIcons[severity];
  return (
    <span class={`badge severity ${severity}`}>
      <Icon />
      {capital(severity)}
    </span>
  );
}

/** An element that nothing polls raises no alarms, which does not make it normal. */
export const isUnwatched = ({ state, severity }: FleetElement) => severity === "normal" && (state === "error" || state === "stopped");

export const ElementBadge = ({ element }: { element: FleetElement }) =>
  isUnwatched(element) ? (
    <span class="badge unwatched">
      <CircleHelp />
      Unknown
    </span>
  ) : (
    <SeverityBadge severity={element.severity} />
  );

export function StateBadge({ state }: { state: State }) {
  const Icon = stateIcons[state];
  return (
    <span class={`state state-${state}`}>
      <Icon />
      {capital(state)}
    </span>
  );
}

export const Labels = ({ labels = {} }: { labels?: Record<string, string> }) => (
  <span class="labels">
    {Object.entries(labels).map(([key, text]) => (
      <span key={key} class="label">
        <span class="muted">{key}</span> {text}
      </span>
    ))}
  </span>
);
