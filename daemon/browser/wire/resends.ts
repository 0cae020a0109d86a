import { Progress } from '../../util/progress.ts';
import type { CdpSession } from '../cdp/connection.ts';
import type { WireRequest } from './entries.ts';
import type { Journal } from './journal.ts';

/** Of Chromium's `RetryReason`, those by which the server has not acted, such as a refused HTTP/2 stream. */
const HARMLESS = [1, 2, 3, 9, 10, 12, 13, 14];
const ANSWER_MS = 10_000;

/**
 * CDP tells of one request where Chromium has sent it twice. But Chromium counts each such repeat, of whatever
 * request. So one went out once if that count stood still from its leaving to its answer.
 */
export class Resends {
  private readonly checks = new WeakMap<WireRequest, () => Promise<boolean>>();

  constructor(private readonly root: CdpSession) {}

  /** Call it just before the request leaves. Chromium takes commands in order, so nothing waits for a count. */
  watch(request: WireRequest, journal: Journal): void {
    if (this.checks.has(request)) return;
    const before = this.count();
    let after: typeof before | undefined;
    const onChange = () => {
      if (!request.status && !request.done) return;
      journal.off('change', onChange);
      after = this.count();
    };
    journal.on('change', onChange);
    // If the browser has gone, the commit is open as after a kill, and the read-back decides.
    const differ = ([first, last]: (number | undefined)[]) => first === undefined || first !== last;
    this.checks.set(request, () => Promise.all([before, after ?? this.count()]).then(differ, () => false));
  }

  /** It covers the hops that the request was sent on to. */
  async mayInclude(request: WireRequest): Promise<boolean> {
    return (await this.checks.get(request)?.()) || (request.next ? this.mayInclude(request.next) : false);
  }

  /** Undefined if the browser hangs. */
  private count(): Promise<number | undefined> {
    const counted = this.root.send('Browser.getHistograms', { query: '.RetryReason' });
    const sum = Progress.atMost(ANSWER_MS, counted).then((answer) =>
      answer?.histograms
        .flatMap(({ name, buckets }) => (name.startsWith('Net.NetworkTransaction') ? buckets : []))
        .reduce((sum, { low, count }) => sum + (HARMLESS.includes(low) ? 0 : count), 0),
    );
    sum.catch(() => {});
    return sum;
  }
}
