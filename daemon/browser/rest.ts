import { setTimeout as delay } from 'node:timers/promises';
import { inFrames } from './in-frames.ts';
import type { Tab } from './tab.ts';
import { HAS_TIMERS } from './timers.ts';

/** A sign-in is often a request, and a moment later a new page. */
const LOOK_EVERY_MS = 250;
/** On a page that looks finished, a read that has gone unanswered for this long is a long poll. */
const LONG_POLL_MS = 2000;

export interface RestOptions {
  /** How long a load, a write or an announced navigation may take. */
  timeoutMs: number;
  /** How long timers and reads are waited for. Many pages always have some. */
  patienceMs: number;
  /** Whether the page shows that it has arrived, so that its timers need no waiting for. */
  looksFinished(): Promise<boolean>;
  signal?: AbortSignal;
}

/** Waits until nothing is under way or scheduled in the tabs. False if a load or a write still is. */
export async function untilAtRest(tabs: () => Tab[], options: RestOptions): Promise<boolean> {
  const { timeoutMs, patienceMs, looksFinished, signal } = options;
  const began = Date.now();
  const isLoading = () => tabs().some(({ loads }) => loads.busy);
  const mayGoOn = async () => {
    if (Date.now() - began > patienceMs) return false;
    const lastRead = Math.max(0, ...tabs().map(({ loads }) => loads.lastOpenRead));
    if (Date.now() - lastRead < LONG_POLL_MS) return true;
    const timers = await Promise.all(tabs().map((tab) => inFrames<boolean>(tab, HAS_TIMERS)));
    return (lastRead > 0 || timers.flat().includes(true)) && !(await looksFinished());
  };
  for (let wasCalm = false; ; await delay(LOOK_EVERY_MS, undefined, { signal })) {
    const calm = !isLoading() && !(await mayGoOn()) && !isLoading();
    if (calm && wasCalm) return true;
    if (!calm && Date.now() - began > timeoutMs) return !isLoading();
    wasCalm = calm;
  }
}
