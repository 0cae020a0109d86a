import type { Logger } from 'pino';
import type { Config } from '../contract/config/index.ts';
import { MIB } from '../contract/config/limits.ts';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { Desktop } from '../desktop/desktop.ts';
import type { Machine, Program } from '../runtime/runtime.ts';
import { Progress } from '../util/progress.ts';
import { CdpConnection } from './cdp/connection.ts';
import { PipeTransport } from './cdp/transport.ts';
import { chromiumCommand, policiesIgnored } from './chromium.ts';
import { CookieJournal } from './cookie-journal.ts';
import { Downloads } from './downloads.ts';
import { Extension } from './extension.ts';
import type { FileAccess } from './file-access.ts';
import { type BrowserDirs, makeMounts, runPath } from './mounts.ts';
import { prepareProfile } from './profile.ts';
import { SessionBrowser } from './session-browser.ts';
import { Sites } from './sites.ts';
import { SpareWindow } from './spare-window.ts';
import { TabTracker } from './tab-tracker.ts';
import { Window } from './window.ts';
import { Workers } from './workers.ts';

export interface BrowserOptions {
  machine: Machine;
  desktop: Desktop;
  dirs: BrowserDirs;
  config: Config;
  log: Logger;
  signal: AbortSignal;
}

export interface SessionBrowserOptions {
  blind: boolean;
  cookieAccess: boolean;
  allowedSites?: string[];
  url?: string;
  files: FileAccess;
}

const SAVE_WAIT_MS = 20_000;

const crashed = (reason: string) =>
  new ConiferError('browser-crashed', `${reason} Sessions get new windows shortly.`);

/** A Computer's one Chromium. Each session has a window in it. */
export class Browser {
  static readonly mounts = makeMounts;

  /** Resolves, with the reason, if Chromium dies. `close` doesn't trigger it. */
  readonly lost: Promise<Error>;
  readonly downloads: Downloads;
  private readonly tracker: TabTracker;
  private readonly spare: SpareWindow;
  private readonly workers: Workers;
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
    this.downloads = new Downloads(root, runPath(dirs, 'downloads'), config.limits.file_mb * MIB, log);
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
    const { machine, desktop, dirs, config, log, signal } = options;
    await prepareProfile(dirs.profile, machine);
    const journal = await CookieJournal.open(dirs.identity, log);
    const argv = chromiumCommand(config.browser);
    const program = await machine.spawn({ argv, env: desktop.env, debuggingPipe: true });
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
      await Promise.all([browser.tracker.start(), browser.downloads.start()]);
      await Promise.all([browser.restoreCookies(), browser.spare.fill()]);
      return browser;
    } catch (cause) {
      await program.kill();
      await journal.close();
      signal.throwIfAborted();
      if (cause instanceof ConiferError && cause.slug === 'runtime-unavailable') throw cause;
      const { stderr } = await program.exited;
      const message = `Chromium did not start (${messageOf(cause)}). Run "conifer doctor". ${stderr}`;
      throw new ConiferError('desktop-unavailable', message, {}, { cause });
    } finally {
      signal.removeEventListener('abort', giveUp);
    }
  }

  async openSession({
    blind,
    cookieAccess,
    allowedSites,
    url,
    files,
  }: SessionBrowserOptions): Promise<SessionBrowser> {
    const { dirs, log } = this.options;
    const sites = new Sites(allowedSites);
    const address = url && sites.check(url);
    const opened = await this.spare.take();
    const window = new Window(opened.tile, { blind, sites }, this.tracker, log);
    const session = new SessionBrowser({
      root: this.connection.root,
      window,
      downloads: this.downloads,
      uploadsDir: runPath(dirs, 'uploads'),
      files,
      cookieAccess,
      log,
    });
    window.attach(opened);
    this.sessions.add(session);
    session.once('closed', () => {
      this.sessions.delete(session);
      this.spare.refillSoon();
      if (blind) this.workers.blindWindowClosed();
    });
    try {
      if (blind) await this.workers.blindWindowOpened();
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
    // The answer comes after the reports of all earlier changes.
    await this.extension.invoke('cookies');
    await this.journal.saved();
  }

  /** Saves the identity, and waits until Chromium's processes have ended. */
  async close(): Promise<void> {
    this.closed = true;
    this.spare.close();
    const save = async () => {
      await this.closeViews();
      this.journal.replace(await this.extension.invoke('cookies'));
      // What Chromium drops as it closes is no sign-out.
      this.extension.removeAllListeners('cookie');
      this.connection.root.post('Browser.close');
      await this.program.exited;
    };
    try {
      if (!this.crashed) await Progress.atMost(SAVE_WAIT_MS, save());
    } finally {
      await this.program.kill();
      await Promise.all([this.closeViews(), this.journal.close()]);
    }
  }

  private async closeViews(reason?: ConiferError): Promise<void> {
    await Promise.allSettled([...this.sessions].map((session) => session.close(reason)));
  }

  private async restoreCookies(): Promise<void> {
    const { journal, extension } = this;
    let cookies = await extension.invoke('cookies');
    const corrections = journal.corrections(cookies);
    if (corrections.length) {
      const refused = await extension.invoke('changeCookies', corrections);
      if (refused) this.options.log.warn({ refused }, 'Chromium refused cookies of the journal');
      cookies = await extension.invoke('cookies');
    }
    journal.replace(cookies);
    extension.on('cookie', (change) => journal.record(change));
  }
}
