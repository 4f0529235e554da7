import { Activity, BellOff, Check, CircleCheck, CircleX, SearchX } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { send } from "../api/client";
import type { Resource } from "../api/resource";
import { may } from "../api/session";
import type { Alarm } from "../api/types";
import { classes, dateTime, naturally } from "../lib/format";
import { go, link, param, refine, route } from "../lib/router";
import { path } from "../lib/url";
import { severities, worstFirst } from "../ui/badges";
import { Age, Field, IconButton, IconLink, Search, Segments } from "../ui/controls";
import { closeOverlay, FormDialog, overlay } from "../ui/Dialog";
import { type Column, Grid, sorted } from "../ui/Grid";
import { Empty, Loaded } from "../ui/notices";
import { SeverityTiles } from "../ui/SeverityTiles";
import { alarmColumns, exchangeLink, mentions, ownerOf, subjectOf } from "./columns";
import { openMaskDialog } from "./Masks";

const comparisons: Record<string, (a: Alarm, b: Alarm) => number> = {
  severity: (a, b) => Number(!!a.masked_until) - Number(!!b.masked_until) || worstFirst(a, b),
  element: (a, b) => naturally(ownerOf(a), ownerOf(b)),
  parameter: (a, b) => naturally(subjectOf(a), subjectOf(b)),
  since: (a, b) => Date.parse(b.since) - Date.parse(a.since),
};

const isOpen = (alarm: Alarm) => !alarm.acknowledged && !alarm.masked_until;

export function ActiveAlarms({ alarms, element }: { alarms: Resource<Alarm[]>; element?: string }) {
  const [search, severity, show, order] = [param("q"), param("severity"), param("show"), param("order") || "severity"];
  const found = useMemo(
    () => alarms.data?.filter((a) => mentions(a, search) && (!show || isOpen(a))).reverse() ?? [],
    [alarms.data, route.value],
  );
  const shown = useMemo(
    () =>
      sorted(
        found.filter((a) => !severity || a.severity === severity),
        order,
        comparisons,
      ),
    [found],
  );
  const columns: Column<Alarm>[] = [
    ...alarmColumns<Alarm>((alarm) => alarm, exchangeLink, true),
    { id: "since", title: "Age", width: [100, 0], sortable: true, cell: (alarm) => <Age time={alarm.since} /> },
    { id: "status", title: "Status", width: [200, 3], minor: true, cell: (alarm) => <span class="clip">{statusOf(alarm)}</span> },
    { id: "actions", title: "Actions", width: [245, 0], align: "end", cell: (alarm) => <Actions alarm={alarm} /> },
  ];
  return (
    <Loaded from={alarms}>
      {(all) => (
        <>
          {!element && <SeverityTiles of={found.filter((a) => !a.masked_until)} severities={severities.slice(0, -1)} />}
          <section class="card fill">
            <div class="toolbar">
              <Search label="Search alarms" />
              <Segments
                label="Show"
                options={[
                  ["", "All"],
                  ["open", "Unacknowledged"],
                ]}
                value={show}
                onChange={(show) => refine({ show })}
              />
              {element && (
                <a class="button push" href={link("/alarms", { view: "history", element })}>
                  History
                </a>
              )}
              {element && may("operator") && (
                <button class="button" onClick={() => openMaskDialog(`all alarms of ${element}`, path`/elements/${element}/mask`)}>
                  <BellOff /> Mask all
                </button>
              )}
            </div>
            <Grid
              label="Active alarms"
              columns={columns}
              count={shown.length}
              rowAt={(index) => shown[index]}
              keyOf={(alarm) => alarm.id}
              classOf={(alarm) => classes("edged", alarm.severity, isOpen(alarm) ? "urgent" : "quiet")}
              order={order}
              onOrder={(order) => refine({ order })}
              onOpen={(alarm) => go(exchangeLink(alarm))}
            >
              {all.length ? <Empty icon={SearchX} title="No alarm matches" /> : <Empty icon={CircleCheck} title="No active alarms" />}
            </Grid>
          </section>
        </>
      )}
    </Loaded>
  );
}

function statusOf({ acknowledged, masked_until }: Alarm): string {
  const seen = acknowledged && `Acknowledged by ${acknowledged.user}${acknowledged.comment ? `: ${acknowledged.comment}` : ""}`;
  return [masked_until && `Masked until ${dateTime(masked_until)}`, seen].filter(Boolean).join(" · ") || "Unacknowledged";
}

function Actions({ alarm }: { alarm: Alarm }) {
  const subject = `${ownerOf(alarm)}: ${subjectOf(alarm)}`;
  const ask = (verb: string, hint: string) =>
    (overlay.value = (
      <FormDialog
        title={`${verb} ${subject}`}
        verb={verb}
        action={(form) => send("POST", path`/alarms/${alarm.id}/${verb.toLowerCase()}`, { comment: form.get("comment") })}
        onClose={closeOverlay}
      >
        <Field label="Comment" hint={hint}>
          <input name="comment" maxLength={1000} autocomplete="off" />
        </Field>
      </FormDialog>
    ));
  const acknowledge = () => ask("Acknowledge", "Optional. It lapses if the alarm gets worse.");
  const clear = () => ask("Clear", "Optional. The alarm comes back only if the device reports it again.");
  return (
    <>
      {!isOpen(alarm) && (
        <span class="state" title={statusOf(alarm)}>
          {alarm.masked_until ? <BellOff /> : <Check />} {alarm.masked_until ? "Masked" : "Seen"}
        </span>
      )}
      {isOpen(alarm) && may("operator") && (
        <button class="button small" onClick={acknowledge}>
          <Check /> Acknowledge
        </button>
      )}
      {alarm.kind === "device" && may("operator") && <IconButton icon={CircleX} label={`Clear ${subject}`} onClick={clear} />}
      {may("operator") && (
        <IconButton icon={BellOff} label={`Mask ${subject}`} onClick={() => openMaskDialog(subject, path`/alarms/${alarm.id}/mask`)} />
      )}
      <IconLink icon={Activity} label={`${alarm.element ? "Exchange behind" : "Cause of"} ${subject}`} href={exchangeLink(alarm)} />
    </>
  );
}
