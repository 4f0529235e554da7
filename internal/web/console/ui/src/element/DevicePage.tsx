import { Info, LayoutList } from "lucide-preact";
import type { FleetElement, State } from "../api/types";
import { streamLink } from "../lib/router";
import { Empty } from "../ui/notices";
import { useDevice } from "./device";
import { DeviceTable } from "./DeviceTable";
import type { Page } from "./pages";
import { ParameterRow } from "./ParameterRow";

const warnings: Partial<Record<State, string>> = {
  timeout: "The device is not answering. These are the last values that it gave.",
  paused: "Polling is paused, so these values are not being renewed.",
  stopped: "The element is stopped. It is not polled, and takes no sets.",
  error: "The element cannot run.",
};

export function DevicePage({ page: { bands }, element: { state, error } }: { page: Page; element: FleetElement }) {
  const { name } = useDevice();
  return (
    <div class="stack">
      {warnings[state] && (
        <div class="notice warn" role="status">
          <Info />
          <span>
            {warnings[state]} {error} {state === "timeout" && <a href={streamLink(name, { show: "errors" })}>See why</a>}
          </span>
        </div>
      )}
      {bands.map((band, i) =>
        "table" in band ? (
          <DeviceTable key={band.table.id} table={band.table} tall={i === bands.length - 1} />
        ) : (
          <div key={`band ${i}`} class="band">
            {band.columns.map((items) => (
              <section class="card">
                {items.map((item) => (
                  <ParameterRow key={item.param.id} item={item} />
                ))}
              </section>
            ))}
          </div>
        ),
      )}
      {!bands.length && !error && <Empty icon={LayoutList} title="This protocol has no parameters to show" />}
    </div>
  );
}
