import type { PageAction } from '../../contract/page.ts';
import type { Target } from '../../contract/skill-steps.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { ask } from '../frame-script.ts';
import type { TargetWaiter } from './target-waiter.ts';

const CLICK_MS = 2000;
/** Enough to turn a calendar through a lifetime. */
const MOST_OPENERS = 1200;

export const MOST_SCREENS = 1000;

export interface Ways {
  /** A parameter names the target, so it may be under another tab or heading than the example's was. */
  picked: boolean;
  nextPage?: Target;
  /** The page's panes are scrolled through, since a long list may draw only the rows in view. */
  scrolls: boolean;
}

/** Works towards a target that is not in view, by input that changes only what is shown. */
export class TargetRevealer {
  private readonly tried = new Set<string>();
  private screens = 0;
  private scrolling = false;

  constructor(
    private readonly target: Target,
    private readonly ways: Ways,
    private readonly waiter: TargetWaiter,
    private readonly send: (action: PageAction) => Promise<void>,
  ) {}

  /** Returns whether it did anything. A page that has not `settled` may yet show the target by itself. */
  readonly advance = async (tab: Tab, settled: boolean): Promise<boolean> => {
    const { target, ways, waiter } = this;
    // Once it has begun, scrolling goes on without a wait for each screen.
    if (this.scrolling && (await this.scroll(tab))) return true;
    if (!settled && !target.date) return false;
    for (const frame of await waiter.framesFor(tab, target)) {
      const opener = await ask(frame, 'opener', target, ways.picked);
      if (!opener || this.tried.has(opener.key) || this.tried.size === MOST_OPENERS) continue;
      this.tried.add(opener.key);
      waiter.progress.extend();
      return this.perform(opener.action, opener.ref);
    }
    const next = settled && ways.nextPage && (await waiter.only(tab, ways.nextPage));
    if (settled && ways.scrolls && !target.date && !this.screens && (await this.scroll(tab))) return true;
    if (settled && target.rows && target.cells) return this.turnList(tab, target.rows, next || undefined);
    if (!next) return settled && ways.scrolls && this.readToTheEnd(tab);
    this.screens = 0;
    return this.perform('click', next.ref);
  };

  /** A row that is named by its cells may be on any page of its list. */
  private async turnList(
    tab: Tab,
    rows: string,
    given?: { ref: string; disabled: boolean },
  ): Promise<boolean> {
    const [frame] = await this.waiter.framesFor(tab, this.target);
    const { ref: found, key = '' } = (frame && (await ask(frame, 'pagerOf', rows))) ?? {};
    const ref = given && !given.disabled ? given.ref : found;
    if (!ref || this.tried.has(key)) return false;
    this.tried.add(key);
    this.screens = 0;
    this.waiter.progress.extend();
    return this.perform('click', ref);
  }

  /** Some pages show the next field only once a text has been scrolled through. */
  private async readToTheEnd(tab: Tab): Promise<boolean> {
    const [frame] = await this.waiter.framesFor(tab, this.target);
    if (!frame || this.tried.has('the end')) return false;
    this.tried.add('the end');
    await ask(frame, 'readToTheEnd');
    return true;
  }

  private async scroll(tab: Tab): Promise<boolean> {
    const [frame] = await this.waiter.framesFor(tab, this.target);
    this.scrolling =
      frame !== undefined &&
      this.screens < MOST_SCREENS &&
      (await ask(frame, 'scrollOn', this.screens === 0));
    this.screens++;
    if (this.scrolling) this.waiter.progress.extend();
    return this.scrolling;
  }

  /** If it fails, the target is not found, and that is what the stop says. */
  private async perform(action: 'click' | 'hover', ref: string): Promise<true> {
    const timeout_ms = action === 'hover' ? 1 : Math.max(1, Math.min(CLICK_MS, this.waiter.remainingMs));
    await this.send({ action, ref, timeout_ms }).catch(() => {});
    return true;
  }
}
