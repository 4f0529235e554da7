export type Query = Record<string, string | number | boolean | null | undefined | string[]>;

/** A template for paths, in which each value is escaped as one segment. */
export const path = (parts: TemplateStringsArray, ...values: (string | number)[]) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Writes a query with its "?", leaving out what is empty or false. */
export function queryText(query: Query): string {
  const params = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value || value === 0) params.append(name, String(value));
  }
  return params.size ? `?${params}` : "";
}
