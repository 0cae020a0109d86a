import type { Logger } from 'pino';
import type { Config } from '../contract/config/index.ts';
import { MIB } from '../contract/config/limits.ts';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { Desktop } from '../desktop/desktop.ts';
import type { Machine, Program } from '../runtime/runtime.ts';
import type { DamageReporter } from '../store/damage.ts';
import { Progress } from '../util/progress.ts';
import type { SessionPasskeys } from '../vault/session-passkeys.ts';
import { CdpConnection } from './cdp/connection.ts';
import { PipeTransport } from './cdp/transport.ts';
import { chromiumCommand, policiesIgnored } from './chromium.ts';
import { CookieJournal } from './cookie-journal.ts';
import { Downloads } from './downloads.ts';
import type { Cookie, CookieChange, Credentials } from './extension/api.ts';
import { Extension } from './extension.ts';
import type { FileAccess } from './file-access.ts';
import { StoredCredentials } from './http-auth.ts';
import { type BrowserDirs, makeMounts, runPath } from './mounts.ts';
import { prepareProfile } from './profile.ts';
import { routePrompts } from './prompts.ts';
import { SessionBrowser } from './session-browser.ts';
import { type BrowserSettings, grantPermissions } from './settings.ts';
import { SiteData } from './site-data/site-data.ts';
import { Sites } from './sites.ts';
import { SpareWindow } from './spare-window.ts';
import { TabTracker } from './tab-tracker.ts';
import { Window } from './window.ts';
import { FreshConnections } from './wire/fresh-connections.ts';
import { Workers } from './workers.ts';

export interface BrowserOptions {
  machine: Machine;
  desktop: Desktop;
  dirs: BrowserDirs;
  config: Config;
  settings: BrowserSettings;
  httpCredentials(origin: string): Credentials | undefined;
  proxyFailure(url: string, since: number): string | undefined;
  damage: DamageReporter;
  log: Logger;
  signal: AbortSignal;
}

export interface SessionBrowserOptions {
  blind: boolean;
  /** A blind window that the daemon itself drives. It must be given to no session. */
  private?: boolean;
  passkeys: SessionPasskeys;
  cookieAccess: boolean;
  allowedSites?: string[];
  url?: string;
  files: FileAccess;
  /** Awaited before its first page loads. */
  prepare?(window: SessionBrowser): Promise<void>;
}

const SAVE_WAIT_MS = 20_000;

const crashed = (reason: string) =>
  new ConiferError('browser-crashed', `${reason} Sessions get new windows shortly.`);

/** A Computer's one Chromium. Each session has a window in it. */
export class Browser {
  static readonly mounts = makeMounts;
  /** It must have resolved before `start`, and needs no desktop. */
  static readonly prepare = prepareProfile;

  /** Resolves, with the reason, if Chromium dies. `close` doesn't trigger it. */
  readonly lost: Promise<Error>;
  readonly downloads: Downloads;
  readonly siteData: SiteData;
  private readonly credentials: StoredCredentials;
  private readonly windows = new Set<Window>();
  private readonly tracker: TabTracker;
  private readonly spare: SpareWindow;
  private readonly workers: Workers;
  private readonly connections: FreshConnections;
  private readonly sessions = new Set<SessionBrowser>();
  private crashed = false;
  private closed = false;

  private constructor(
    private readonly program: Program,
    private readonly connection: CdpConnection,
    private readonly extension: Extension,
    private readonly journal: CookieJournal,
    private readonly options: BrowserOptions,
  ) {
    const { desktop, dirs, config, log } = options;
    const { root } = connection;
    this.tracker = new TabTracker(root, extension, log);
    this.spare = new SpareWindow(desktop, this.tracker);
    this.workers = new Workers(root);
    this.connections = new FreshConnections(root);
    this.downloads = new Downloads(root, runPath(dirs, 'downloads'), config.limits.file_mb * MIB, log);
    this.credentials = new StoredCredentials(options.httpCredentials);
    this.siteData = new SiteData({
      extension,
      windows: this.windows,
      dirs,
      saveCookies: () => this.saveCookies(),
    });
    routePrompts(extension, this.credentials, (id) => [...this.windows].find(({ tabs }) => tabs.has(id)));
    void desktop.lost.then(() => this.closeViews(crashed('X ended.')));
    const death = Promise.race([
      // What Chromium printed may name a blind tab's address.
      program.exited.then(({ code }) => `Chromium ended with status ${code}.`),
      extension.lost.then(() => "Chromium's extension process ended."),
    ]);
    this.lost = new Promise((resolve) => {
      void death.then((reason) => {
        this.crashed = true;
        const error = crashed(reason);
        connection.close(error);
        void this.closeViews(error);
        this.tracker.dispose();
        if (!this.closed) resolve(error);
      });
    });
  }

  /** Resolves once the identity is in place and a window has opened. */
  static async start(options: BrowserOptions): Promise<Browser> {
    const { machine, desktop, dirs, config, settings, log, signal } = options;
    const { journal, corrections } = await CookieJournal.open(dirs.identity, options.damage, log);
    const argv = chromiumCommand(settings);
    const env = { ...desktop.env, ...(settings.time_zone && { TZ: settings.time_zone }) };
    const program = await machine.spawn({ argv, env, debuggingPipe: true });
    const pipe = new PipeTransport(program.input, program.output, config.limits.cdp_message_mb * MIB);
    const connection = new CdpConnection(pipe, log);
    const starting = new AbortController();
    const giveUp = () => void program.kill();
    void program.exited.then(() => starting.abort());
    signal.addEventListener('abort', giveUp);
    try {
      signal.throwIfAborted();
      const filter = [{ type: 'tab' }, { type: 'page' }, { type: 'service_worker' }];
      connection.root.post('Target.setDiscoverTargets', { discover: true, filter });
      const extension = await Extension.load(connection.root, starting.signal);
      if (!(await extension.invoke('hasPolicies'))) throw policiesIgnored();
      const browser = new Browser(program, connection, extension, journal, options);
      await Promise.all([
        browser.tracker.start(),
        browser.downloads.start(),
        grantPermissions(connection.root, settings, log),
      ]);
      await Promise.all([browser.restoreCookies(corrections), browser.spare.fill()]);
      return browser;
    } catch (cause) {
      await program.kill();
      await journal.close();
      signal.throwIfAborted();
      if (cause instanceof ConiferError && cause.slug === 'runtime-unavailable') throw cause;
      const { stderr } = await program.exited;
      const message = `Chromium did not start (${messageOf(cause)}). Run "conifer doctor". ${stderr.replace(/^.*(dbus|_bus_|the bus:).*\n?/gm, '')}`;
      throw new ConiferError('desktop-unavailable', message, {}, { cause });
    } finally {
      signal.removeEventListener('abort', giveUp);
    }
  }

  /** Chromium's leave-page dialog takes the input of every window. Staying on the page loses nothing. */
  dismissLeaveDialogs(): void {
    for (const { hasPerson, held, tabs } of this.windows)
      for (const { dialog, session } of tabs.values())
        if (!(hasPerson && held) && dialog?.type === 'beforeunload')
          session.post('Page.handleJavaScriptDialog', { accept: false });
  }

  async openSession({
    blind,
    cookieAccess,
    allowedSites,
    url,
    files,
    passkeys,
    prepare,
    private: isPrivate,
  }: SessionBrowserOptions): Promise<SessionBrowser> {
    const { dirs, settings, proxyFailure, log } = this.options;
    const { credentials } = this;
    const locale = { language: settings.languages[0] ?? 'en-US', location: settings.location };
    const sites = new Sites(allowedSites);
    const address = url && sites.check(url);
    const opened = await this.spare.take();
    const window = new Window(
      opened.tile,
      { blind, private: isPrivate, sites, locale },
      this.tracker,
      log,
      {
        credentials,
        passkeys,
      },
      this.connections,
    );
    const session = new SessionBrowser({
      root: this.connection.root,
      window,
      downloads: this.downloads,
      uploadsDir: runPath(dirs, 'uploads'),
      files,
      cookieAccess,
      credentials,
      proxyFailure,
      log,
    });
    window.attach(opened);
    this.sessions.add(session);
    this.windows.add(window);
    session.once('closed', () => {
      this.sessions.delete(session);
      this.windows.delete(window);
      this.spare.refillSoon();
      if (blind) this.workers.blindWindowClosed();
    });
    try {
      if (blind) await this.workers.blindWindowOpened();
      await prepare?.(session);
      await opened.tab.load(address || 'about:blank');
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** The ids of tabs that no session owns. */
  orphanTabs(): string[] {
    return [...this.tracker.orphans.keys()];
  }

  async closeOrphanTab(id: string): Promise<void> {
    const tab = this.tracker.orphans.get(id);
    if (!tab) throw new ConiferError('tab-not-found', 'No unowned tab has that id. List them again.');
    await tab.close();
  }

  /** Resolves once every cookie is on disk. */
  async saveCookies(): Promise<void> {
    this.journal.catchUp(await this.extension.invoke('cookies'));
    await this.journal.saved();
  }

  /** Saves the identity, and waits until Chromium's processes have ended. */
  async close(): Promise<void> {
    this.closed = true;
    this.spare.close();
    const save = async () => {
      // First, since a window that is slow to close must not cost the cookies.
      this.journal.catchUp(await this.extension.invoke('cookies'));
      await this.closeViews();
      this.journal.replace(await this.extension.invoke('cookies'));
      // What Chromium drops as it closes is no sign-out.
      this.extension.removeAllListeners('cookie').removeAllListeners('cookies');
      this.connection.root.post('Browser.close');
      await this.program.exited;
    };
    const timeoutError = () =>
      new Error(
        `Chromium did not finish saving within ${SAVE_WAIT_MS / 1000} s, so its latest sign-ins may be lost.`,
      );
    try {
      if (!this.crashed) await Progress.run({ timeoutMs: SAVE_WAIT_MS, timeoutError }, save);
    } finally {
      await this.program.kill();
      await Promise.all([this.closeViews(), this.journal.close()]);
    }
    await this.journal.saved();
  }

  private async closeViews(reason?: ConiferError): Promise<void> {
    await Promise.allSettled([...this.sessions].map((session) => session.close(reason)));
  }

  private async restoreCookies(correctionsFor: (inProfile: Cookie[]) => CookieChange[]): Promise<void> {
    const { journal, extension } = this;
    const inProfile = await extension.invoke('cookies');
    const corrections = correctionsFor(inProfile);
    const refused = corrections.length && (await extension.invoke('changeCookies', corrections));
    if (refused) this.options.log.warn({ refused }, 'Chromium refused cookies of the journal');
    journal.replace(corrections.length ? await extension.invoke('cookies') : inProfile, inProfile);
    extension.on('cookie', (change) => journal.record(change));
    extension.on('cookies', (cookies) => journal.catchUp(cookies));
  }
}
