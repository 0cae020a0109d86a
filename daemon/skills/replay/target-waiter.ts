import type { Target } from '../../contract/skill-steps.ts';
import type { Page } from '../../page/page.ts';
import type { Frame } from '../../page/tabs/frame.ts';
import { isGone } from '../../page/tabs/isolated-world.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { Progress } from '../../util/progress.ts';
import { targetSummary } from '../format/step-summary.ts';
import { ask, frameNames } from '../frame-script.ts';
import type { Item, Match, Purpose } from '../script-types.ts';
import { Stop, unexpectedDialog } from './stop.ts';

/** Not every change is a mutation: styles load, and frames and closed shadow roots have their own. */
const LOOK_AGAIN_MS = 100;
/** How long a page must hold still before a doubt about it is taken as final. */
const STILL_MS = 400;
const RESTLESS_MS = 3000;
const ANSWER_GRACE_MS = 3000;
const PLACEHOLDER_TEXT = /^\s*((loading|please wait)\W*|[.…\s]*)$/i;

export const onlyOnePage = () =>
  new Stop(
    'check_failed',
    'The list has more pages now, and this step would cover only one. Teach it with "For each of these", and do the whole job on one row.',
  );

export interface Found extends Match {
  frame: Frame;
  /** It has other words than the target. */
  isReworded?: boolean;
}

export type FoundItem = Found & Item;

/** Watches the active tab for the length of one wait. It only reads. */
export class TargetWaiter {
  private changedAt = Date.now();
  private actedAt = Date.now();
  private discoveredAt = 0;

  private constructor(
    private readonly page: Page,
    readonly progress: Progress,
  ) {}

  /** Only the waits in `work` have this deadline. A page tool that it calls has its own. */
  static async during<Result>(
    { page, timeoutMs, signal }: { page: Page; timeoutMs: number; signal: AbortSignal },
    work: (waiter: TargetWaiter) => Promise<Result>,
  ): Promise<Result> {
    const timeoutError = (progress: Progress) =>
      new Stop('not_ready', `The page does not answer. ${progress.describeTimeout()}`);
    const progress = new Progress({ timeoutMs, signal, graceMs: ANSWER_GRACE_MS, timeoutError });
    try {
      return await work(new TargetWaiter(page, progress));
    } finally {
      progress.dispose();
    }
  }

  get remainingMs(): number {
    return this.progress.remainingMs;
  }

  private get elapsedMs(): number {
    return this.progress.timeoutMs - this.remainingMs;
  }

  private get settled(): boolean {
    return Date.now() - this.changedAt >= STILL_MS || !this.remainingMs;
  }

  /** Whether the page has held still, or has had time enough to. */
  get patient(): boolean {
    return this.settled || Date.now() - this.actedAt > RESTLESS_MS;
  }

  async untilSettled(): Promise<void> {
    await this.until(async () => this.patient || undefined);
  }

  /** Waits until the page holds still and, if a selector is given, has that list. */
  async untilList(rows: string | undefined): Promise<void> {
    await this.until(async (tab) => {
      if (!this.patient) return undefined;
      for (const frame of tab.frames()) if (!rows || (await ask(frame, 'pagerOf', rows))) return true;
      return undefined;
    });
  }

  /** Every element that fits. A list may come in parts, so with `patient` the page must first hold still. */
  async all(target: Target, patient: boolean): Promise<FoundItem[]> {
    const found = await this.until(async (tab) => {
      if (patient && !this.patient) return undefined;
      const frames = await this.framesFor(tab, target);
      const inFrame = async (frame: Frame) =>
        (await ask(frame, 'searchAll', target)).map((item) => ({ ...item, frame }));
      const items = (await Promise.all(frames.map(inFrame))).flat();
      return items.length || this.patient ? items : undefined;
    });
    if (found?.some(({ partial }) => partial)) throw onlyOnePage();
    if (found) return found;
    throw new Stop('not_ready', 'The page did not finish loading.');
  }

  /** Waits for the one element that the target means. An optional one may turn out not to be there. */
  async find(
    target: Target,
    purpose: Purpose,
    { optional = false, mayBeReworded, approach }: FindOptions,
  ): Promise<Found | undefined> {
    let count = 0;
    this.progress.waitingFor(targetSummary(target));
    const found = await this.until(async (tab) => {
      const searches = await this.search(tab, target, purpose);
      count = searches.reduce((sum, search) => sum + search.count, 0);
      const [first] = searches.flatMap(({ match, frame }) => (match ? { ...match, frame } : []));
      const { patient } = this;
      if (count === 1 && first) {
        if (first.partial) throw onlyOnePage();
        // Terms may have to be read to their end before a field or a button works.
        if (first.disabled && purpose === 'act') await ask(first.frame, 'readToTheEnd');
        const standsIn = purpose === 'read' && PLACEHOLDER_TEXT.test(first.text);
        if (standsIn && this.remainingMs > 0) return undefined;
        // A blank or a "…" may be all there is to read. These words are not.
        if (standsIn && /\w/.test(first.text))
          throw new Stop(
            'not_ready',
            `The page still shows "${first.text.trim()}" in ${targetSummary(target)}.`,
          );
        return first.loose && !patient ? undefined : first;
      }
      if (count || !this.remainingMs || !(await approach(tab, patient))) {
        const reworded = !count && patient && mayBeReworded && (await this.reworded(tab, target));
        return reworded || (patient && (count > 1 || optional) ? false : undefined);
      }
      this.changedAt = this.actedAt = Date.now();
      return undefined;
    });
    if (found || (optional && !count)) return found || undefined;
    const wanted = targetSummary(target);
    if (count > 1) throw new Stop('ambiguous', `The target is ambiguous: ${count} elements fit ${wanted}.`);
    throw new Stop(
      'not_found',
      `Target not found: nothing fits ${wanted} after ${this.progress.timeoutMs / 1000} s.`,
    );
  }

  /** Waits for a dialog to open. */
  async dialog(optional = false): Promise<boolean> {
    const tab = await this.page.activeTab(this.progress.signal);
    const isOpen = () => tab.dialog !== undefined;
    await this.progress.until(isOpen, [[tab, 'change']], optional ? STILL_MS : this.remainingMs);
    if (tab.dialog || optional) return tab.dialog !== undefined;
    throw new Stop('not_found', 'Dialog not found: the page opened none.');
  }

  async isThere(tab: Tab, target: Target): Promise<boolean> {
    return (await this.search(tab, target, 'act')).some(({ count }) => count > 0);
  }

  /** The target's element, if exactly one is there now. */
  async only(tab: Tab, target: Target): Promise<Match | undefined> {
    const [first, other] = (await this.search(tab, target, 'act')).filter(({ count }) => count);
    return other ? undefined : first?.match;
  }

  async framesFor(tab: Tab, { frame: path = [] }: Target): Promise<Frame[]> {
    const frames: Frame[] = [];
    for (const frame of path.length ? tab.frames().slice(1) : [tab.main]) {
      const names = await frameNames(frame);
      if (names.length === path.length && names.every((each, depth) => each.includes(path[depth] ?? '')))
        frames.push(frame);
    }
    return frames;
  }

  async shows(tab: Tab, text: string): Promise<boolean> {
    for (const frame of tab.frames()) if (await ask(frame, 'shows', text)) return true;
    return false;
  }

  /** Looks at every change of the page, until `look` gives anything but undefined or the time is up. */
  async until<Result>(look: (tab: Tab) => Promise<Result | undefined>): Promise<Result | undefined> {
    for (;;) {
      this.progress.signal.throwIfAborted();
      const tab = await this.page.activeTab(this.progress.signal);
      const last = !this.remainingMs;
      try {
        const { actedAt } = this;
        const loading = tab.loading.has(tab.id) && !last;
        const result = loading
          ? undefined
          : await this.guarded(tab, async () => tab.ready.then(() => look(tab)));
        if (result !== undefined || last) return result;
        if (actedAt !== this.actedAt) continue;
        const pause = Math.min(LOOK_AGAIN_MS, this.remainingMs);
        const changed = await this.guarded(tab, () =>
          loading ? this.progress.sleep(10).then(() => true) : ask(tab.main, 'nextChange', pause),
        );
        if (changed) this.changedAt = Date.now();
      } catch (error) {
        if (!isGone(error)) throw error;
        if (last) return undefined;
        this.changedAt = Date.now();
        await this.progress.sleep(10);
      }
    }
  }

  private async reworded(tab: Tab, target: Target): Promise<Found | undefined> {
    const [frame, other] = await this.framesFor(tab, target);
    const name = frame && !other && (await ask(frame, 'rewordingOf', target));
    const match = name && (await this.only(tab, { ...target, name }));
    return match && !match.disabled ? { ...match, frame, isReworded: true } : undefined;
  }

  private async search(tab: Tab, target: Target, purpose: Purpose) {
    // Finding closed shadow roots and click listeners is costly, and most targets don't need it.
    const needed = target.shadow?.length || target.frame?.length || this.elapsedMs > LOOK_AGAIN_MS;
    const discover = needed && Date.now() - this.discoveredAt > STILL_MS;
    if (discover) this.discoveredAt = Date.now();
    const frames = await this.framesFor(tab, target);
    return Promise.all(
      frames.map(async (frame) => {
        if (discover) await frame.discover();
        const search = await ask(frame, 'search', target, purpose);
        if (search === 'bad-selector') throw new Stop('failed', `"${target.css}" is not a CSS selector.`);
        return { ...search, frame };
      }),
    );
  }

  /** A page with a dialog open, or a hung one, leaves calls unanswered. */
  private async guarded<Result>(tab: Tab, work: () => Promise<Result>): Promise<Result> {
    let check = () => {};
    const obstacle = new Promise<never>((_, reject) => {
      check = () => {
        if (tab.dialog) reject(unexpectedDialog(tab.dialog.message));
        else if (tab.crashed) reject(new Stop('failed', 'The page crashed.'));
      };
    });
    tab.on('change', check);
    check();
    try {
      return await this.progress.race(Promise.race([obstacle, work()]));
    } finally {
      tab.off('change', check);
    }
  }
}

interface FindOptions {
  optional?: boolean;
  mayBeReworded?: boolean;
  /** Called while nothing fits. Returns whether it did something that may bring the target into view. */
  approach(tab: Tab, settled: boolean): Promise<boolean>;
}
