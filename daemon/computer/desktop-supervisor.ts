import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Browser } from '../browser/browser.ts';
import { ConiferError } from '../contract/errors.ts';
import { Desktop } from '../desktop/desktop.ts';
import type { Machine } from '../runtime/runtime.ts';
import { Progress } from '../util/progress.ts';
import type { Vault } from '../vault/vault.ts';
import { type Environment, prepareEnvironment } from './environment.ts';
import type { Layout } from './layout.ts';
import type { Services } from './services.ts';
import type { SettingsStore } from './settings-store.ts';

const START_TIMEOUT_MS = 120_000;
const WAIT_FOR_RECOVERY_MS = 20_000;
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
const STABLE_AFTER_MS = 60_000;

export interface DesktopSupervisorOptions {
  id: string;
  name: string;
  layout: Layout;
  services: Services;
  settings: SettingsStore;
  vault: Vault;
  log: Logger;
  /** Hears of a fault that it is recovering from. */
  noteFault(fault: Error): void;
}

interface Screen {
  desktop: Desktop;
  browser: Browser;
}

/** The processes of a running Computer. It starts X and Chromium again when either dies; shells run on. */
export class DesktopSupervisor extends EventEmitter<{ crashed: []; recovered: [Browser] }> {
  /** Set by `close` if Chromium could not save. */
  saveFailure?: Error;
  private screen?: Screen;
  private supervising?: Promise<void>;
  private readonly closing = new AbortController();

  private constructor(
    readonly machine: Machine,
    readonly environment: Environment,
    private readonly options: DesktopSupervisorOptions,
  ) {
    super();
    this.setMaxListeners(0);
  }

  static async start(options: DesktopSupervisorOptions, signal: AbortSignal): Promise<DesktopSupervisor> {
    const { id, layout, services } = options;
    const { runtime } = services;
    const environment = await prepareEnvironment(options);
    let machine: Machine | undefined;
    try {
      const mounts = await Promise.all([
        Desktop.mounts(layout.run, runtime.owner),
        Browser.mounts(layout, runtime.owner, environment.browser),
      ]);
      const { network } = environment;
      const onFault = (fault: Error) => options.noteFault(fault);
      const spec = { id, hostname: 'conifer', dir: layout.dir, mounts: mounts.flat(), network, onFault };
      machine = await runtime.start(spec, signal);
      const supervisor = new DesktopSupervisor(machine, environment, options);
      supervisor.supervising = supervisor.supervise(await supervisor.openScreen(signal));
      return supervisor;
    } catch (error) {
      environment.relay?.close();
      await machine?.close();
      throw error;
    }
  }

  get recovering(): boolean {
    return !this.screen;
  }

  /** The browser, after a short wait if it is being started again. */
  async browser(): Promise<Browser> {
    if (this.screen) return this.screen.browser;
    const timeoutError = () =>
      new ConiferError(
        'sandbox-not-ready',
        "Chromium crashed and is not back yet. See the Computer's last_error.",
      );
    const [browser] = await Progress.run(
      { timeoutMs: WAIT_FOR_RECOVERY_MS, signal: this.closing.signal, timeoutError },
      ({ signal }) => once(this, 'recovered', { signal }),
    );
    return browser;
  }

  /** Lets Chromium save, then ends every process. */
  async close(): Promise<void> {
    this.closing.abort(
      new ConiferError('sandbox-not-ready', 'The Computer is stopping. Try again when it runs.'),
    );
    await this.supervising;
    this.environment.relay?.close();
    await this.machine.close();
  }

  private async openScreen(abort: AbortSignal): Promise<Screen> {
    const { layout, services, log } = this.options;
    const { machine } = this;
    const { config, damage } = services;
    const progress = new Progress({ timeoutMs: START_TIMEOUT_MS, signal: abort });
    const { signal } = progress;
    let desktop: Desktop | undefined;
    // `Progress.run` would return at a time-out while the processes are still being killed.
    try {
      const prepared = Browser.prepare(layout.profile, machine);
      prepared.catch(() => {});
      progress.waitingFor('X to start');
      desktop = await Desktop.start({ machine, runDir: layout.run, config: config.desktop, log, signal });
      progress.waitingFor('Chromium to start');
      await prepared;
      const browser = await Browser.start({
        machine,
        desktop,
        dirs: layout,
        config,
        damage,
        log,
        signal,
        settings: this.environment.browser,
        httpCredentials: (origin) => this.options.vault.httpCredentials(origin),
        proxyFailure: (url, since) => this.environment.relay?.failureFor(url, since),
      });
      this.screen = { desktop, browser };
      return this.screen;
    } catch (error) {
      await desktop?.close();
      throw signal.aborted ? signal.reason : error;
    } finally {
      progress.dispose();
    }
  }

  private async supervise(first: Screen): Promise<void> {
    const { log } = this.options;
    const { signal } = this.closing;
    const closed = once(signal, 'abort').then(() => undefined);
    let screen: Screen | undefined = first;
    let backoff = 0;
    while (screen) {
      const { desktop, browser }: Screen = screen;
      const since = Date.now();
      const crash = await Promise.race([closed, desktop.lost, browser.lost]);
      this.screen = screen = undefined;
      if (crash) this.report(crash);
      await browser.close().catch((err) => {
        log.error({ err }, 'Chromium did not close cleanly');
        if (!crash) this.saveFailure = err;
      });
      await desktop.close();

      if (Date.now() - since > STABLE_AFTER_MS) backoff = 0;
      while (!screen && !signal.aborted) {
        screen = await delay(backoff, undefined, { signal })
          .then(() => this.openScreen(signal))
          .catch((error) => void (signal.aborted || this.report(error)));
        backoff = Math.min(Math.max(backoff * 2, FIRST_BACKOFF_MS), LONGEST_BACKOFF_MS);
      }
      if (!screen || signal.aborted) continue;
      log.info('the desktop is back');
      this.emit('recovered', screen.browser);
    }
  }

  private report(crash: Error): void {
    this.options.log.error({ reason: crash.message }, 'the desktop crashed; starting it again');
    this.options.noteFault(crash);
    this.emit('crashed');
  }
}
