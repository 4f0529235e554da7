import { useState } from "preact/hooks";
import { get } from "../api/client";
import { useResource } from "../api/resource";
import type { Layout, List, Row } from "../api/types";
import { titleOf } from "../element/pages";
import { ElementPicker } from "../fleet/ElementPicker";
import { path } from "../lib/url";
import { Select } from "../ui/controls";
import { Failure } from "../ui/notices";
import type { Series } from "./series";

/** Chooses an element, one of its trended parameters and, for a column, a row. */
export function SeriesPicker({ first, onPick }: { first: string; onPick(series: Series): void }) {
  const [element, setElement] = useState(first);
  const [chosen, setChosen] = useState("");
  const layout = useResource(element, async (signal) => (element ? get<Layout>(path`/elements/${element}/layout`, {}, signal) : undefined));
  const trended = layout.data?.parameters.filter((param) => param.trending) ?? [];
  const column = trended.find(({ id }) => String(id) === chosen);
  const rows = useResource(
    `${element} ${column?.id}`,
    async (signal) =>
      column && get<List<Row>>(path`/elements/${element}/tables/${column.table ?? 0}/rows`, { details: true, select: column.id }, signal),
  );

  function choose(id: string) {
    const scalar = trended.find((param) => String(param.id) === id && param.table === undefined);
    setChosen(scalar ? "" : id);
    if (scalar) onPick({ element, param: scalar.id });
  }

  const options = trended.map((param): [string, string] => [
    String(param.id),
    titleOf(param) + (param.table === undefined ? "" : " (per row)"),
  ]);
  return (
    <>
      <ElementPicker value={element} onPick={setElement} />
      {layout.data && (
        <Select
          label="Parameter"
          options={[["", options.length ? "Add a parameter…" : "Nothing is trended"], ...options]}
          value={chosen}
          onChange={choose}
        />
      )}
      {column && rows.data && (
        <Select
          label="Row"
          options={[["", "Add a row…"], ...rows.data.items.map((row): [string, string] => [row.key, row.display_key])]}
          value=""
          onChange={(key) => onPick({ element, param: column.id, key })}
        />
      )}
      <Failure problem={layout.problem ?? rows.problem} />
    </>
  );
}
