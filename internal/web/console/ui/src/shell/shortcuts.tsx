import { go, link } from "../lib/router";
import { closeOverlay, Dialog, overlay } from "../ui/Dialog";
import { Table } from "../ui/Table";
import { sections } from "./sections";

export function showShortcuts() {
  const keys = [
    ["/", "Search on this page"],
    ...sections.map(({ key, title }) => [`g ${key}`, `Go to ${title}`]),
    ["↑ ↓ Home End", "Move in a table or the Stream Viewer"],
    ["Enter", "Open the row"],
    ["← →", "Fold or unfold an event"],
    ["Space", "Freeze the Stream Viewer, while in its tree"],
    ["?", "Show this list"],
  ];
  overlay.value = (
    <Dialog title="Keyboard" onClose={closeOverlay}>
      <Table label="Shortcuts" headings={["Keys", "Action"]} rows={keys.map(([key, action]) => [<kbd>{key}</kbd>, action])} />
      <a href="assets/licenses.txt">Licences of the libraries in this console</a>
    </Dialog>
  );
}

export function startShortcuts() {
  let previous = "";
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).closest("input, textarea, select, dialog")) return;
    const section = previous === "g" && sections.find(({ key }) => key === event.key);
    previous = event.key;
    if (section) go(link(`/${section.id}`));
    else if (event.key === "?") showShortcuts();
    else if (event.key === "/") document.querySelector<HTMLElement>("main [type=search]")?.focus();
    else return;
    event.preventDefault();
  });
}
