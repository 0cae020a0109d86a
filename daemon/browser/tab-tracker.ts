import type { Logger } from 'pino';
import { ConiferError } from '../contract/errors.ts';
import type { Tile } from '../desktop/tile.ts';
import type { CdpSession } from './cdp/connection.ts';
import { CdpError, tabClosed } from './cdp/errors.ts';
import type { Extension } from './extension.ts';
import { Tab, type TargetInfo } from './tab.ts';

export interface TabOwner {
  readonly windowId: number;
  /** Takes a tab that lies in the window `from`, moving it if need be. */
  adopt(tab: Tab, from: number): Promise<void>;
}

export interface NewWindow {
  windowId: number;
  tab: Tab;
}

const MAX_ORPHANS = 8;
const MAX_CLOSED_WINDOWS = 256;

/** Chromium refuses a command about a tab or a window only when that is closing. */
function closedMeanwhile(error: unknown): never {
  throw error instanceof CdpError ? tabClosed() : error;
}

/**
 * Finds the owner of each new tab: the owner of its opener, or else of its window. Chromium pauses
 * every new tab until then. A tab without an owner stays paused and out of sight.
 */
export class TabTracker {
  readonly orphans = new Map<string, Tab>();
  private readonly owners = new Set<TabOwner>();
  private closedWindows: number[] = [];
  private readonly tabs = new Map<string, Tab>();
  private readonly ownerOf = new WeakMap<Tab, Promise<TabOwner | undefined>>();
  private readonly firstTabs = new WeakSet<Tab>();
  private readonly opening = new Set<Promise<unknown>>();
  private activations = 0;

  constructor(
    private readonly root: CdpSession,
    private readonly extension: Extension,
    private readonly log: Logger,
  ) {
    // Nothing links a page to its `tab` target but that Chromium announces that one just before.
    let lastTabTarget: TargetInfo | undefined;
    const tabTargets = new Map<string, TargetInfo | undefined>();
    root.on('Target.targetCreated', ({ targetInfo }) => {
      if (targetInfo.type === 'page') tabTargets.set(targetInfo.targetId, lastTabTarget);
      lastTabTarget = targetInfo.type === 'tab' ? targetInfo : undefined;
    });
    root.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const { targetId } = targetInfo;
      // The gateway's attachments come later than this first one, and are announced here too.
      if (!tabTargets.has(targetId)) return;
      const tab = new Tab(root.child(sessionId), targetInfo, tabTargets.get(targetId));
      tabTargets.delete(targetId);
      for (const target of tab.targets) this.tabs.set(target.targetId, tab);
      this.ownerOf.set(tab, this.place(tab));
    });
    root.on('Target.targetInfoChanged', ({ targetInfo }) =>
      this.tabs.get(targetInfo.targetId)?.update(targetInfo),
    );
    root.on('Target.targetCrashed', (crash) => this.tabs.get(crash.targetId)?.emit('crashed', crash));
    root.on('Target.targetDestroyed', ({ targetId }) => {
      tabTargets.delete(targetId);
      const tab = this.tabs.get(targetId);
      if (tab?.id === targetId) this.drop(tab);
    });
    extension.on('titleChanged', (targetId) =>
      this.tabs
        .get(targetId)
        ?.refresh()
        .catch(() => {}),
    );
    extension.on('activated', (targetId) => {
      const tab = this.tabs.get(targetId);
      if (tab) this.markActive(tab);
    });
  }

  async start(): Promise<void> {
    await this.root.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
    });
  }

  addOwner(owner: TabOwner): void {
    this.owners.add(owner);
  }

  /** A tab that is still on its way to the owner's window will be closed: no neighbour may claim it. */
  removeOwner(owner: TabOwner): void {
    this.owners.delete(owner);
    this.closedWindows = [...this.closedWindows, owner.windowId].slice(-MAX_CLOSED_WINDOWS);
  }

  /** Opens a window that fills the tile. Its first tab is paused until an owner attaches it. */
  async openWindow(tile: Tile): Promise<NewWindow> {
    const created = tile.adopt(async (ticket) => {
      const window = { url: 'about:blank', newWindow: true, windowState: 'fullscreen', ...ticket } as const;
      const tab = this.tabs.get((await this.root.send('Target.createTarget', window)).targetId);
      if (!tab) throw new ConiferError('desktop-unavailable', 'The window closed as it opened. Try again.');
      this.firstTabs.add(tab);
      return tab;
    });
    this.opening.add(created);
    const tab = await created.finally(() => this.opening.delete(created));
    return { tab, windowId: await this.windowOf(tab) };
  }

  assign(firstTab: Tab, owner: TabOwner): void {
    this.ownerOf.set(firstTab, Promise.resolve(owner));
  }

  /** Without a window named, CDP would open it in the one last used, which may be another session's. */
  async openTab(windowId: number, url: string, active: boolean): Promise<Tab> {
    const id = await this.extension.invoke('createTab', windowId, url, active).catch(closedMeanwhile);
    const tab = this.tabs.get(id);
    if (!tab || !(await this.ownerOf.get(tab))) throw tabClosed();
    if (active) this.markActive(tab);
    return tab;
  }

  /** Unlike CDP's own command, this leaves the window's focus alone. */
  async activate(tab: Tab): Promise<void> {
    await this.extension.invoke('activateTab', tab.id).catch(closedMeanwhile);
    this.markActive(tab);
  }

  async move(tab: Tab, windowId: number): Promise<void> {
    await this.extension.invoke('moveTab', tab.id, windowId);
    this.markActive(tab);
  }

  dispose(): void {
    for (const tab of this.tabs.values()) this.drop(tab);
  }

  private markActive(tab: Tab): void {
    tab.activation = ++this.activations;
    tab.emit('activated');
  }

  private async place(tab: Tab): Promise<TabOwner | undefined> {
    try {
      const opener = this.tabs.get(tab.page.openerId ?? '');
      const windowId = await this.windowOf(tab);
      let owner = opener
        ? await this.ownerOf.get(opener)
        : [...this.owners].find((candidate) => candidate.windowId === windowId);
      if (!owner) {
        await Promise.allSettled(this.opening);
        if (this.firstTabs.has(tab)) return;
        const source = this.tabs.get((await this.extension.invoke('sourceOf', tab.id)) ?? '');
        owner = source && (await this.ownerOf.get(source));
      }
      if (owner) await owner.adopt(tab, windowId);
      else if (this.closedWindows.includes(windowId)) void tab.close();
      else this.keepOrphan(tab);
      return owner;
    } catch {
      // It closed meanwhile, or is no ordinary tab. The error may quote a blind tab's address.
      this.log.debug('a new tab could not be placed');
      void tab.close();
    }
  }

  private keepOrphan(tab: Tab): void {
    if (tab.closing) return;
    this.orphans.set(tab.id, tab);
    for (const oldest of [...this.orphans.values()].slice(0, -MAX_ORPHANS)) void oldest.close();
  }

  private async windowOf(tab: Tab): Promise<number> {
    return (await this.root.send('Browser.getWindowForTarget', { targetId: tab.id })).windowId;
  }

  private drop(tab: Tab): void {
    for (const target of tab.targets) this.tabs.delete(target.targetId);
    this.orphans.delete(tab.id);
    tab.dispose();
  }
}
