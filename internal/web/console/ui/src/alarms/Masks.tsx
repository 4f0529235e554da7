import { BellOff } from "lucide-preact";
import { useAction } from "../api/action";
import { getAll, send } from "../api/client";
import { useResource } from "../api/resource";
import { may } from "../api/session";
import { dateTime } from "../lib/format";
import { path } from "../lib/url";
import { Field } from "../ui/controls";
import { closeOverlay, FormDialog, overlay } from "../ui/Dialog";
import { type Column, Grid } from "../ui/Grid";
import { Empty, Failure, Loaded } from "../ui/notices";
import { ownerLink, ownerOf, subjectOf } from "./columns";

interface Mask {
  id: string;
  element: string;
  scope: string;
  parameter?: string;
  key?: string;
  until: string;
  user?: string;
  comment?: string;
}

const lengths = {
  "15m": "15 minutes",
  "1h": "1 hour",
  "4h": "4 hours",
  "12h": "12 hours",
  "1d": "1 day",
  "7d": "7 days",
  "30d": "30 days",
};

export function openMaskDialog(subject: string, route: string) {
  overlay.value = (
    <FormDialog
      title={`Mask ${subject}`}
      verb="Mask"
      action={(form) => send("POST", route, Object.fromEntries(form))}
      onClose={closeOverlay}
    >
      <p class="muted">A masked alarm does not count towards its element's severity, and no webhook hears of it.</p>
      <Field label="For">
        <select name="duration">
          {Object.entries(lengths).map(([length, text]) => (
            <option value={length}>{text}</option>
          ))}
        </select>
      </Field>
      <Field label="Comment">
        <input name="comment" maxLength={1000} autocomplete="off" />
      </Field>
    </FormDialog>
  );
}

export function Masks() {
  const masks = useResource("masks", (signal) => getAll<Mask>("/masks", {}, signal), { every: 2000 });
  const { busy, problem, run } = useAction();
  const covers = ({ scope, parameter = "", key = "" }: Mask) =>
    scope === "element" ? "All alarms" : subjectOf({ kind: scope, parameter, key });
  const unmask = (mask: Mask) => (
    <button class="button small" disabled={busy} onClick={() => run(() => send("DELETE", path`/masks/${mask.id}`).then(masks.reload))}>
      Unmask
    </button>
  );
  const columns: Column<Mask>[] = [
    {
      id: "element",
      title: "Element",
      width: [120, 2],
      cell: (mask) => (
        <a class="name clip" href={ownerLink(mask)}>
          {ownerOf(mask)}
        </a>
      ),
    },
    { id: "covers", title: "Covers", width: [130, 2], cell: (mask) => <span class="clip">{covers(mask)}</span> },
    { id: "until", title: "Until", width: [175, 0], cell: (mask) => dateTime(mask.until) },
    {
      id: "by",
      title: "By",
      width: [140, 3],
      cell: (mask) => <span class="clip">{[mask.user, mask.comment].filter(Boolean).join(": ")}</span>,
    },
    { id: "actions", title: "Actions", width: [110, 0], align: "end", cell: (mask) => may("operator") && unmask(mask) },
  ];
  return (
    <Loaded from={masks}>
      {(all) => (
        <section class="card fill">
          <Failure problem={problem} />
          <Grid label="Masks" columns={columns} count={all.length} rowAt={(index) => all[index]} keyOf={(mask) => mask.id}>
            <Empty icon={BellOff} title="Nothing is masked" />
          </Grid>
        </section>
      )}
    </Loaded>
  );
}
