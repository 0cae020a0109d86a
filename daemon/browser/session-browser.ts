import { EventEmitter } from 'node:events';
import type { Logger } from 'pino';
import { ConiferError } from '../contract/errors.ts';
import type { OpenTab, TabInfo, UpdateTab } from '../contract/tabs.ts';
import type { Tile } from '../desktop/tile.ts';
import { CdpConnection, type CdpSession } from './cdp/connection.ts';
import { browserGone, tabClosed } from './cdp/errors.ts';
import type { Transport } from './cdp/transport.ts';
import type { DownloadOwner, DownloadProgress, DownloadStart, Downloads } from './downloads.ts';
import type { FileAccess } from './file-access.ts';
import { GatewayClient, type Peer } from './gateway/client.ts';
import { Clipboard } from './gateway/clipboard.ts';
import type { GatewayContext } from './gateway/context.ts';
import type { HttpAuth, StoredCredentials } from './http-auth.ts';
import { HumanControls } from './human-controls.ts';
import type { Notices } from './notices.ts';
import type { Tab } from './tab.ts';
import { Uploads } from './uploads.ts';
import type { Window } from './window.ts';
import type { Gate } from './wire/gate.ts';
import type { Journal } from './wire/journal.ts';

export interface SessionBrowserParts {
  root: CdpSession;
  window: Window;
  downloads: Downloads;
  uploadsDir: string;
  files: FileAccess;
  cookieAccess: boolean;
  credentials: StoredCredentials;
  proxyFailure(url: string, since: number): string | undefined;
  log: Logger;
}

/** The browser as one session has it. A blind one reveals nothing, except through `humanControls`. */
export class SessionBrowser extends EventEmitter<{ tabs: []; closed: [] }> implements DownloadOwner {
  readonly tile: Tile;
  readonly blind: boolean;
  readonly files: FileAccess;
  readonly humanControls: HumanControls;
  private readonly context: GatewayContext;
  private readonly clients = new Set<GatewayClient>();
  private ended?: ConiferError;
  private closing?: Promise<void>;

  constructor(private readonly parts: SessionBrowserParts) {
    super();
    this.setMaxListeners(0);
    const { root, window, downloads, files, cookieAccess } = parts;
    const uploads = new Uploads(parts.uploadsDir, files);
    this.tile = window.tile;
    this.blind = window.rules.blind && !window.rules.private;
    this.files = files;
    this.humanControls = new HumanControls(window, uploads);
    this.context = {
      root,
      window,
      uploads,
      cookieAccess,
      credentials: parts.credentials,
      clipboard: new Clipboard(),
      cancelDownload: (guid) => downloads.cancel(guid, this),
    };
    downloads.addOwner(this);
    if (!this.blind) window.on('tabs', () => this.emit('tabs'));
  }

  get epoch(): number {
    return this.parts.window.epoch;
  }

  get notices(): Notices {
    return this.window.notices;
  }

  get gate(): Gate {
    return this.window.gate;
  }

  get journal(): Journal {
    return this.gate.journal;
  }

  get httpAuth(): HttpAuth {
    return this.window.httpAuth;
  }

  /** Why the proxy has failed for that address since that time, if it has. */
  proxyFailure(url: string, since: number): string | undefined {
    return this.parts.proxyFailure(url, since);
  }

  get activeTabId(): string {
    return this.window.active?.id ?? '';
  }

  describe() {
    const ids = [...this.window.tabs.keys()];
    return {
      primary_tab_id: ids[0] ?? '',
      owned_tab_ids: ids,
      window_id: this.window.windowId,
      active_tab_id: this.activeTabId,
    };
  }

  /** Sets what this session's automation pastes. */
  copy(text: string): void {
    this.context.clipboard.text = text;
  }

  /** Whether this session may open the address. */
  allows(url: string): boolean {
    return this.parts.window.rules.sites.allows(url);
  }

  /** Titles otherwise follow a moment after their pages. */
  async refreshTabs(): Promise<void> {
    await Promise.allSettled([...this.window.tabs.values()].map((tab) => tab.refresh()));
  }

  listTabs(): TabInfo[] {
    return this.window.describeTabs();
  }

  async openTab({ url, label }: OpenTab): Promise<TabInfo> {
    const address = this.window.rules.sites.check(url);
    const tab = await this.window.openTab();
    tab.label = label ?? undefined;
    try {
      await tab.load(address);
    } catch (error) {
      await this.window.closeTab(tab);
      throw error;
    }
    return this.describeTab(tab);
  }

  /** Lends a blank tab behind the others, and closes it afterwards. */
  async withTabBehind<Result>(use: (id: string) => Promise<Result>): Promise<Result> {
    const { window } = this;
    const tab = await window.openTab('about:blank', false);
    try {
      await tab.load('about:blank');
      return await use(tab.id);
    } finally {
      await window.closeTab(tab);
    }
  }

  /** In a new window. A page that doesn't load keeps its tab, and so its address. */
  async reopenTabs(tabs: { url: string; active: boolean }[]): Promise<void> {
    const { window } = this;
    const loads: Promise<unknown>[] = [];
    let front: Tab | undefined;
    for (const [index, { url, active }] of tabs.entries()) {
      const tab = index ? await window.openTab() : window.tab(this.activeTabId);
      if (/^https?:/.test(url) && this.allows(url)) loads.push(tab.load(url).catch(() => {}));
      if (active) front = tab;
    }
    await Promise.all(loads);
    if (front) await window.activate(front);
  }

  async updateTab(id: string, { active, label }: UpdateTab): Promise<TabInfo> {
    const tab = this.window.tab(id);
    if (active) await this.window.activate(tab);
    tab.label = label ?? tab.label;
    return this.describeTab(tab);
  }

  async closeTab(id: string): Promise<void> {
    await this.window.closeTab(this.window.tab(id));
  }

  /** A window is always in front in its tile, so this only makes sure of its active tab. */
  async focus(): Promise<void> {
    await this.window.activate(this.window.tab(this.activeTabId));
  }

  async thumbnail(): Promise<Buffer | undefined> {
    return this.window.active?.thumbnail();
  }

  version() {
    this.assertNotBlind();
    return this.parts.root.send('Browser.getVersion');
  }

  /** While a person has the window, the gateway refuses to drive it, and file choosers are theirs. */
  setHeld(held: boolean): void {
    const { window } = this.parts;
    window.held = held;
    if (held) window.gate.emit('touched');
    for (const tab of window.tabs.values()) tab.interceptFiles(held);
    if (!held) window.emit('released');
  }

  /** Serves CDP to a peer, until either side closes. */
  serve(peer: Peer): GatewayClient {
    this.assertNotBlind();
    const client = new GatewayClient(this.context, peer, () => this.clients.delete(client));
    this.clients.add(client);
    return client;
  }

  /** Connects to the gateway from inside the daemon. The caller closes the connection. */
  connect(): CdpConnection {
    const transport: Transport = {
      idSign: 1,
      send: (message) => void client.receive(message),
      close: () => client.close(),
    };
    // As over a socket, nothing arrives while `send` runs.
    const client = this.serve({
      own: true,
      send(message) {
        const bytes = typeof message === 'string' ? Buffer.from(message) : message;
        queueMicrotask(() => transport.onMessage?.(bytes));
      },
      close: () => queueMicrotask(() => transport.onClose?.(browserGone())),
    });
    return new CdpConnection(transport, this.parts.log);
  }

  hadFrame(frameId: string): boolean {
    return [...this.parts.window.tabs.values()].some((tab) => tab.hadFrame(frameId));
  }

  downloadBegan(start: DownloadStart): void {
    for (const client of this.clients) client.emitDownloadEvent('Browser.downloadWillBegin', start);
  }

  downloadProgressed(progress: DownloadProgress, path?: string): void {
    const event = { ...progress, filePath: path && `/work/${path}` };
    for (const client of this.clients) client.emitDownloadEvent('Browser.downloadProgress', event);
  }

  close(reason = new ConiferError('session-not-found', 'The session has ended.')): Promise<void> {
    this.ended ??= reason;
    this.closing ??= this.end(reason);
    return this.closing;
  }

  /** The window, unless it is blind or has closed. */
  private get window(): Window {
    this.assertNotBlind();
    return this.parts.window;
  }

  assertNotBlind(): void {
    if (this.blind)
      throw new ConiferError('blind-session', 'Only a person can use a blind window. Use a browser session.');
    if (this.ended) throw this.ended;
  }

  private describeTab(tab: Tab): TabInfo {
    const info = this.listTabs().find(({ target_id }) => target_id === tab.id);
    if (!info) throw tabClosed();
    return info;
  }

  private async end(reason: ConiferError): Promise<void> {
    const { window, downloads } = this.parts;
    for (const client of this.clients) client.close(reason);
    await Promise.all([window.close(), downloads.removeOwner(this), this.context.uploads.close()]);
    this.emit('closed');
  }
}
