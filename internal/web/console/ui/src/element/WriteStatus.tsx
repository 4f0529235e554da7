import { Check, CheckCheck, CircleHelp, CircleX, LoaderCircle, X } from "lucide-preact";
import { capital } from "../lib/format";
import { streamLink } from "../lib/router";
import { IconButton } from "../ui/controls";
import { dismiss, type Write } from "./writes";

const looks = {
  queued: [LoaderCircle, "info"],
  sent: [Check, "info"],
  set: [Check, "info"],
  confirmed: [CheckCheck, "good"],
  unconfirmed: [CircleHelp, "warn"],
  unknown: [CircleHelp, "warn"],
  failed: [CircleX, "bad"],
} as const;

export function WriteStatus({ write: { target, status, detail, seq, final, busy }, subject }: { write: Write; subject?: string }) {
  const [Icon, tone] = looks[status];
  return (
    <div class={`write-status notice ${tone}`} role="status">
      {final ? <Icon /> : <LoaderCircle class="spin" />}
      <span>
        <strong>{capital(status)}</strong> {[subject, detail && capital(detail)].filter(Boolean).join(": ")}
      </span>
      {seq && <a href={streamLink(target.element, { seq })}>Follow</a>}
      <IconButton icon={X} label="Dismiss" disabled={busy} onClick={() => dismiss(target)} />
    </div>
  );
}
