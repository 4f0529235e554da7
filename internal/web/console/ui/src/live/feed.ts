import { createParser } from "eventsource-parser";
import type { FeedEvent, News } from "./messages";

/** The server sends something every 15 seconds, so a longer silence is a dead link. */
const silence = 20_000;
const retryDelay = 1000;
const ended = 200;

/** One stream of server-sent events. Unlike EventSource, it notices silence and tells a refusal's status. */
export class Feed {
  /** When it last got or gave up a connection. */
  turn = 0;
  /** It has been heard from in this turn, so it may make way. */
  served = false;
  private connection?: AbortController;
  private lastID = "";

  constructor(
    readonly url: string,
    private tell: (news: News) => void,
  ) {}

  get held() {
    return !!this.connection;
  }

  hold() {
    this.turn = performance.now();
    this.served = false;
    void this.follow((this.connection = new AbortController()).signal);
  }

  release() {
    this.turn = performance.now();
    this.connection?.abort();
    this.connection = undefined;
  }

  /** Makes the next connection start from the beginning. */
  rewind() {
    this.release();
    this.turn = 0;
    this.lastID = "";
  }

  private async follow(released: AbortSignal) {
    while (!released.aborted) {
      const start = performance.now();
      const status = await this.read(released).catch(() => 0);
      if (released.aborted) return;
      this.served = true;
      this.lastID = ""; // the server may have restarted, and count anew
      if (status === ended && performance.now() - start > retryDelay) continue; // as when its element is changed: that is no loss yet
      this.tell({ url: this.url, kind: "lost", status });
      await new Promise((done) => setTimeout(done, retryDelay));
    }
  }

  /** Reads one connection to its end, and returns its status. */
  private async read(released: AbortSignal): Promise<number> {
    const dead = new AbortController();
    let watchdog = setTimeout(() => dead.abort(), silence);
    const headers = { Accept: "text/event-stream", ...(this.lastID && { "Last-Event-ID": this.lastID }) };
    const response = await fetch(this.url, { headers, cache: "no-store", signal: AbortSignal.any([released, dead.signal]) });
    if (!response.ok || !response.body) return response.status;
    this.tell({ url: this.url, kind: "open" });

    const events: FeedEvent[] = [];
    const parser = createParser({
      onEvent: ({ id, event, data }) => {
        this.lastID = id ?? "";
        events.push({ event, data });
      },
    });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let piece = await reader.read(); !piece.done && !released.aborted; piece = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => dead.abort(), silence);
      parser.feed(piece.value);
      this.served ||= events.length > 0 || piece.value.endsWith("\n\n");
      if (events.length) this.tell({ url: this.url, kind: "events", events: events.splice(0) });
    }
    return ended;
  }
}
