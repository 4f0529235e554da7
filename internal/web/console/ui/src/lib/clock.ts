import { signal } from "@preact/signals";

let skew = 0;

/** The server's time, so that a value's age is right on a screen whose own clock is not. */
export const serverTime = () => Date.now() + skew;

/** The server's time, renewed each second. */
export const now = signal(serverTime());

export const startClock = () => setInterval(() => (now.value = serverTime()), 1000);

/** Takes a reply's Date header, which is cut to the second. */
export function syncClock(date: string | null) {
  if (!date) return;
  const difference = Date.parse(date) + 500 - Date.now();
  skew = Math.abs(difference) > 3000 ? difference : 0;
}

export const pause = (milliseconds: number) => new Promise<void>((done) => setTimeout(done, milliseconds));
