import { link, param } from "../lib/router";
import { Tab } from "../ui/controls";
import { ActiveAlarms } from "./ActiveAlarms";
import { History } from "./History";
import { Masks } from "./Masks";
import { useAlarms } from "./resource";

const Active = () => <ActiveAlarms alarms={useAlarms()} />;

export function AlarmsPage() {
  const view = param("view");
  return (
    <div class="page">
      <header class="page-head">
        <h1>Alarms</h1>
      </header>
      <nav class="tabs" aria-label="Views">
        {Object.entries({ "": "Active", history: "History", masks: "Masks" }).map(([id, title]) => (
          <Tab href={link("/alarms", { view: id })} current={id === view}>
            {title}
          </Tab>
        ))}
      </nav>
      {view === "history" ? <History /> : view === "masks" ? <Masks /> : <Active />}
    </div>
  );
}
