import { Feed } from "./feed";
import { renewal, type Wish } from "./messages";

/** A browser opens six connections to a host for all its tabs. Two stay free, or a click would wait for ever. */
const maxHeld = 4;
/** How long a feed keeps its connection while others wait for one. */
const slice = 400;

/** Holds the feeds of all tabs. Those that want the same feed share it, and too many feeds take turns. */
export class Broker {
  private tabs = new Map<MessagePort, { wish: Wish; heard: number }>();
  private feeds = new Map<string, Feed>();

  constructor() {
    setInterval(() => this.arrange(), slice / 4);
  }

  serve(port: MessagePort) {
    port.onmessage = ({ data: wish }: MessageEvent<Wish>) => {
      const before = this.tabs.get(port)?.wish ?? {};
      this.tabs.set(port, { wish, heard: performance.now() });
      for (const url of Object.keys(wish)) if (wish[url] !== before[url]) this.feed(url).rewind();
      this.arrange();
    };
  }

  private feed(url: string): Feed {
    const feed = this.feeds.get(url) ?? new Feed(url, (news) => this.listeners(url).forEach((port) => port.postMessage(news)));
    this.feeds.set(url, feed);
    return feed;
  }

  private listeners(url: string): MessagePort[] {
    return [...this.tabs].flatMap(([port, { wish }]) => (url in wish ? [port] : []));
  }

  private arrange() {
    this.forgetUnwanted();
    const byTurn = [...this.feeds.values()].sort((a, b) => a.turn - b.turn);
    const held = byTurn.filter((feed) => feed.held);
    // The fleet's feed starts with every element, which is too much to send again and again.
    const due = held.filter((feed) => feed.served && performance.now() - feed.turn > slice && feed.url.includes("/elements/"));
    const waiting = byTurn.filter((feed) => !feed.held);
    const free = maxHeld - held.length;
    const leaving = due.slice(0, Math.max(0, waiting.length - free));
    for (const feed of leaving) feed.release();
    for (const feed of waiting.slice(0, free + leaving.length)) feed.hold();
  }

  private forgetUnwanted() {
    for (const [port, { heard }] of this.tabs) if (performance.now() - heard > 3 * renewal) this.tabs.delete(port);
    for (const [url, feed] of this.feeds) {
      if (this.listeners(url).length) continue;
      feed.release();
      this.feeds.delete(url);
    }
  }
}
