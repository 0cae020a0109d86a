import { randomBytes } from 'node:crypto';
import { CdpError, INVALID_PARAMS } from '../cdp/errors.ts';
import type { Tab, TargetInfo } from '../tab.ts';
import type { Window } from '../window.ts';

const MOST_CONTEXTS = 1000;
const OPENS_WITHIN_MS = 5000;

/** One client's browser contexts. Each is only a name for some of the session's tabs, on the Computer's one profile. */
export class BrowserContexts {
  /** Set while a tab is being opened whose context is not yet known, so that none is announced without its own. */
  settling?: Promise<unknown>;
  private readonly disposeOnDetach = new Map<string, boolean>();
  private readonly ofTab = new WeakMap<Tab, string>();

  private click?: { from: Tab; before: Set<Tab>; until: number };

  constructor(private readonly window: Window) {}

  get ids(): string[] {
    return [...this.disposeOnDetach.keys()];
  }

  has(id: unknown): id is string {
    return typeof id === 'string' && this.disposeOnDetach.has(id);
  }

  create(disposeOnDetach: boolean): string {
    if (this.disposeOnDetach.size >= MOST_CONTEXTS)
      throw new CdpError(`A client has at most ${MOST_CONTEXTS} contexts. Close one.`);
    const id = randomBytes(16).toString('hex').toUpperCase();
    this.disposeOnDetach.set(id, disposeOnDetach);
    return id;
  }

  /** Closes its tabs. Cookies and storage are the Computer's, and stay. */
  async dispose(id: string): Promise<void> {
    if (!this.has(id)) throw new CdpError(`Failed to find context with id ${id}`, INVALID_PARAMS);
    const tabs = [...this.window.tabs.values()].filter((tab) => this.contextOf(tab) === id);
    for (const tab of tabs) await this.window.closeTab(tab);
    this.disposeOnDetach.delete(id);
  }

  /** When the client has gone. A person who has control keeps the tabs. */
  close(): void {
    if (this.window.held) return;
    for (const [id, dispose] of this.disposeOnDetach) if (dispose) this.dispose(id).catch(() => {});
  }

  openIn(id: string, open: () => Promise<Tab>): Promise<Tab> {
    const opening = open().then((tab) => {
      this.ofTab.set(tab, id);
      return tab;
    });
    const settling = Promise.allSettled([this.settling, opening]).then(() => {
      if (this.settling === settling) this.settling = undefined;
    });
    this.settling = settling;
    return opening;
  }

  /** CDP names no opener for a tab that a middle click opens, or a click with Ctrl or Shift. */
  noteClick(from: Tab, { type, button, modifiers }: Record<string, unknown>): void {
    if (type === 'mousePressed' && (modifiers || button === 'middle'))
      this.click = { from, before: new Set(this.window.tabs.values()), until: Date.now() + OPENS_WITHIN_MS };
  }

  /** A target as this client knows it. */
  describe(target: TargetInfo): TargetInfo {
    if (!this.disposeOnDetach.size) return target;
    const tab = [...this.window.tabs.values()].find((each) => each.hasTarget(target.targetId));
    return { ...target, browserContextId: (tab && this.contextOf(tab)) ?? target.browserContextId };
  }

  /** A pop-up belongs where its opener does. */
  private contextOf(tab: Tab): string | undefined {
    const opener = this.window.tabs.get(tab.page.openerId ?? '') ?? this.clickedFor(tab);
    const id = this.ofTab.get(tab) ?? (opener && this.ofTab.get(opener));
    if (id) this.ofTab.set(tab, id);
    return this.has(id) ? id : undefined;
  }

  /** The first new tab after such a click is its doing. */
  private clickedFor(tab: Tab): Tab | undefined {
    const { click } = this;
    if (!click || click.before.has(tab) || this.ofTab.has(tab) || Date.now() > click.until) return undefined;
    this.click = undefined;
    return click.from;
  }
}
