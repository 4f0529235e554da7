import { link } from "../lib/router";
import { path, type Query } from "../lib/url";

/** One trended value. */
export interface Series {
  element: string;
  param: number;
  key?: string;
}

/** Milliseconds since 1970. */
export interface Span {
  from: number;
  to: number;
}

export const seriesText = ({ element, param, key }: Series) => `${encodeURIComponent(element)}/${param}${key ? `/${key}` : ""}`;

export function seriesOf(text: string): Series {
  const [element = "", param, ...key] = text.split("/");
  return { element: decodeURIComponent(element), param: Number(param), key: key.join("/") };
}

export const trendLink = (series: Series, query: Query = {}) => link("/trends", { series: seriesText(series), ...query });

export const trendRoute = ({ element, param }: Series) => path`/elements/${element}/parameters/${param}/trend`;
