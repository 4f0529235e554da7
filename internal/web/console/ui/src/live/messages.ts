// What tabs and the broker tell each other.

/** A tab's whole wish: the URL of each feed, with a number that changes when it needs that feed from its start again. */
export type Wish = Record<string, number>;

export interface FeedEvent {
  event?: string;
  data: string;
}

export type News = { url: string } & (
  | { kind: "open" }
  | { kind: "events"; events: FeedEvent[] }
  /** The status is 0 without an answer. */
  | { kind: "lost"; status: number }
);

/** A tab repeats its wish this often, so that the feeds of one that has crashed are let go. */
export const renewal = 10_000;
