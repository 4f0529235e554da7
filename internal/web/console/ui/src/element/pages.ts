// Turns a protocol's Display positions into pages.
import type { Layout, Param } from "../api/types";

/** One line of a page or column of a table: a value, the way to set it, or both. */
export interface Item {
  param: Param;
  read?: Param;
  write?: Param;
}

/** A table at full width, or columns of values side by side. */
export type Band = { table: Param } | { columns: Item[][] };

export interface Page {
  name: string;
  bands: Band[];
}

export const titleOf = (param: Param) => param.description || param.name || `Parameter ${param.id}`;

/** Joins a parameter with its twin. */
export function itemOf(param: Param, params: Map<number, Param>): Item {
  const twin = param.twin === undefined ? undefined : params.get(param.twin);
  const [read, write] = param.type === "write" ? [twin, param] : [param, twin];
  return { param: read ?? param, read, write };
}

const distinct = (items: Item[]) => [...new Map(items.map((item) => [item.param.id, item])).values()];

/** The protocol's own pages, and one with everything that it has, placed or not. */
export function pagesOf(layout: Layout, params: Map<number, Param>): Page[] {
  const own = layout.parameters.filter((param) => param.table === undefined);
  const pages = layout.pages.map((name) => ({ name, bands: placedBands(name, own, params) })).filter(({ bands }) => bands.length);
  const everything = own.filter(({ type }) => type !== "dummy" && type !== "fixed");
  const shown = everything.filter((param) => param.shown || param.type === "write");
  if (!pages.length && shown.some((param) => param.shown) && shown.length < everything.length) {
    pages.push({ name: "Overview", bands: flowedBands(shown, params) });
  }
  return [...pages, { name: "All parameters", bands: flowedBands(everything, params) }];
}

function placedBands(page: string, own: Param[], params: Map<number, Param>): Band[] {
  const places = own.flatMap((param) => (param.positions ?? []).filter((at) => at.page === page).map((at) => ({ ...at, param })));
  places.sort((a, b) => a.row - b.row || a.column - b.column);
  const bands: Band[] = [];
  let columns = new Map<number, Item[]>();
  const endBand = () => {
    if (columns.size) bands.push({ columns: [...columns].sort(([a], [b]) => a - b).map(([, items]) => distinct(items)) });
    columns = new Map();
  };
  for (const { param, column } of places) {
    if (param.array) {
      endBand();
      bands.push({ table: param });
    } else columns.set(column, [...(columns.get(column) ?? []), itemOf(param, params)]);
  }
  endBand();
  return bands;
}

/** Without positions: what is only read, beside what can be set, and then the tables. */
function flowedBands(chosen: Param[], params: Map<number, Param>): Band[] {
  const items = distinct(chosen.filter((param) => !param.array).map((param) => itemOf(param, params)));
  const [read, written] = [items.filter((item) => !item.write), items.filter((item) => item.write)];
  const half = written.length || read.length < 6 ? read.length : Math.ceil(read.length / 2);
  const columns = [read.slice(0, half), read.slice(half), written].filter((column) => column.length);
  return [...(columns.length ? [{ columns }] : []), ...chosen.filter((param) => param.array).map((table) => ({ table }))];
}
