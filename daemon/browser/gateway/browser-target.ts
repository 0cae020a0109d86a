import type { Protocol } from 'devtools-protocol';
import type { Tab, TargetInfo } from '../tab.ts';
import type { Window } from '../window.ts';
import type { Attachments, ClientOutput } from './attachments.ts';

type Filter = Protocol.Target.TargetFilter;

export const DEFAULT_FILTER: Filter = [
  { type: 'browser', exclude: true },
  { type: 'tab', exclude: true },
  {},
];

export const BROWSER_TARGET = {
  targetId: 'browser',
  type: 'browser',
  title: '',
  url: '',
  attached: true,
  canAccessOpener: false,
};

/** The first entry that fits decides. */
export function matchesFilter(filter: Filter, { type }: { type: string }): boolean {
  const entry = filter.find((candidate) => (candidate.type ?? type) === type);
  return entry !== undefined && !entry.exclude;
}

/**
 * A client's session with the browser target. The gateway emulates target discovery and auto-attachment
 * over one window's tabs, so a client can neither learn of another session's tab nor pause one.
 */
export class BrowserTargetSession {
  downloadEventsEnabled = false;
  private discovering: Filter = [];
  private attaching: Filter = [];
  private pausing = false;
  private readonly attached = new WeakSet<Tab>();
  /** Those that opened while a person had control. The client hears of them afterwards. */
  private readonly withheld = new Set<Tab>();
  private readonly pending = new Set<Promise<unknown>>();

  constructor(
    readonly id: string | undefined,
    private readonly window: Window,
    private readonly attachments: Attachments,
    private readonly output: ClientOutput,
  ) {
    window.on('added', this.onAdded).on('removed', this.onRemoved);
    window.on('changed', this.onChanged).on('crashed', this.onCrashed).on('released', this.onReleased);
  }

  discover(filter: Filter): void {
    const known = this.discovering;
    this.discovering = filter;
    const targets = [...this.window.tabs.values()].flatMap((tab) => tab.targets);
    for (const targetInfo of [BROWSER_TARGET, ...targets])
      if (!matchesFilter(known, targetInfo))
        this.announce('Target.targetCreated', targetInfo, { targetInfo });
  }

  async autoAttach(filter: Filter, pausing: boolean): Promise<void> {
    this.attaching = filter;
    this.pausing = pausing;
    for (const tab of this.window.tabs.values()) this.attach(tab);
    await this.settled();
  }

  /** Resolves once every automatic attachment so far has been announced to the client. */
  async settled(): Promise<void> {
    while (this.pending.size) await Promise.all(this.pending);
  }

  close(): void {
    this.window.off('added', this.onAdded).off('removed', this.onRemoved);
    this.window
      .off('changed', this.onChanged)
      .off('crashed', this.onCrashed)
      .off('released', this.onReleased);
  }

  private attach(tab: Tab): void {
    const target = tab.targets.findLast((candidate) => matchesFilter(this.attaching, candidate));
    if (!target || this.attached.has(tab)) return;
    this.attached.add(tab);
    // It fails only for a tab that has closed meanwhile.
    const attaching = this.attachments
      .attach(tab, target.targetId, this.id, this.pausing)
      .catch(() => {})
      .finally(() => this.pending.delete(attaching));
    this.pending.add(attaching);
  }

  private announce(method: string, about: TargetInfo, params: object): void {
    if ([...this.withheld].some((tab) => tab.hasTarget(about.targetId))) return;
    if (matchesFilter(this.discovering, about)) this.output.emit(method, params, this.id);
  }

  private introduce(tab: Tab): void {
    for (const targetInfo of tab.targets) this.announce('Target.targetCreated', targetInfo, { targetInfo });
    this.attach(tab);
  }

  private readonly onAdded = (tab: Tab): void => {
    const { settling } = this.output.contexts;
    if (this.output.takeover?.active) this.withheld.add(tab);
    else if (settling) {
      tab.hold();
      const waiting = settling.then(() => {
        this.introduce(tab);
        tab.release();
        this.pending.delete(waiting);
      });
      this.pending.add(waiting);
    } else this.introduce(tab);
  };

  private readonly onReleased = (): void => {
    const tabs = [...this.withheld];
    this.withheld.clear();
    for (const tab of tabs) this.introduce(tab);
  };

  private readonly onRemoved = (tab: Tab): void => {
    if (this.withheld.delete(tab)) return;
    for (const target of tab.targets.toReversed())
      this.announce('Target.targetDestroyed', target, { targetId: target.targetId });
  };

  private readonly onChanged = (targetInfo: TargetInfo): void => {
    this.announce('Target.targetInfoChanged', targetInfo, { targetInfo });
  };

  private readonly onCrashed = (crash: Protocol.Target.TargetCrashedEvent): void => {
    const tab = this.window.tabs.get(crash.targetId);
    if (tab) this.announce('Target.targetCrashed', tab.page, crash);
  };
}
