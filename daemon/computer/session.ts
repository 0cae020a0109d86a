import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { SessionSecrets } from '../access/secrets.ts';
import type { Agent } from '../agent/agent.ts';
import { Approvals } from '../agent/changes/approvals.ts';
import { SessionChanges } from '../agent/changes/session-changes.ts';
import type { Browser } from '../browser/browser.ts';
import type { SessionBrowser } from '../browser/session-browser.ts';
import type { Approval } from '../contract/changes.ts';
import { ConiferError } from '../contract/errors.ts';
import type { CreateSession, SessionInfo, SessionKind } from '../contract/sessions.ts';
import type { Control } from '../desktop/control.ts';
import type { Seat } from '../desktop/seat.ts';
import { removeTree } from '../files/remove-tree.ts';
import { Workdir } from '../files/workdir.ts';
import { Page } from '../page/page.ts';
import { makeOwnedDir } from '../runtime/owned-dir.ts';
import { Shell } from '../shell/shell.ts';
import type { SkillLibrary } from '../skills/library/library.ts';
import { isKind } from '../skills/outcome/request-kinds.ts';
import type { DamageReporter } from '../store/damage.ts';
import { Progress } from '../util/progress.ts';
import type { PasskeyStore } from '../vault/passkey-store.ts';
import { SessionPasskeys } from '../vault/session-passkeys.ts';
import type { Vault } from '../vault/vault.ts';
import type { DesktopSupervisor } from './desktop-supervisor.ts';
import { forgetSession, type SavedSession, SessionSaver } from './durable-session.ts';
import type { Identity } from './identity.ts';
import { keepRequest } from './kept-session.ts';
import type { Layout } from './layout.ts';
import type { Services } from './services.ts';
import { type RunRecorder, SessionSkills } from './session-skills.ts';

/** What a session has of its Computer. */
export interface SessionHost {
  readonly id: string;
  readonly name: string;
  readonly layout: Layout;
  readonly services: Services;
  readonly log: Logger;
  readonly supervisor: DesktopSupervisor;
  readonly seat: Seat;
  readonly skills: SkillLibrary;
  readonly vault: Vault;
  readonly passkeys: PasskeyStore;
  readonly identity: Identity;
  readonly recordRun?: RunRecorder;
  createAgent(session: Session): Agent;
  noteWork(): void;
  emit(event: 'approval', approval: Approval): unknown;
}

export function kindOf({ browser, blind }: CreateSession): SessionKind {
  if (blind) return 'blind';
  return browser === false ? 'shell' : 'browser';
}

const PICTURE_MS = 2000;

const noBrowser = () =>
  new ConiferError('no-browser', 'A shell-only session has no window. Use a browser session.');

/** One session: it owns its parts, from `open` to `close`. */
export class Session {
  /** Unlike its name, never used again. */
  readonly id: string;
  readonly label: string;
  readonly kind: SessionKind;
  readonly log: Logger;
  readonly damage: DamageReporter;
  /** Holds `workdir` and `stateDir`, which live and die together. */
  readonly dir: string;
  readonly stateDir: string;
  readonly workdir: Workdir;
  readonly shell: Shell;
  readonly control: Control;
  readonly skills: SessionSkills;
  readonly passkeys: SessionPasskeys;
  readonly secrets = new SessionSecrets();
  readonly approvals: Approvals;
  readonly changes: SessionChanges;
  /** An MCP client has used it, and may bring it back after its end. */
  servesMcp = false;

  private readonly runDir: string;
  private readonly createdAt = new Date();
  private lastActive = Date.now();
  private calls = 0;
  private window?: SessionBrowser;
  private ownAgent?: Agent;
  private saver?: SessionSaver;
  private readonly pageTools = new Page({ browser: () => this.browser });
  private readonly ending = new AbortController();

  constructor(
    readonly name: string,
    private readonly request: CreateSession,
    private readonly computer: SessionHost,
    private readonly saved?: SavedSession,
  ) {
    this.id = saved?.id ?? randomUUID();
    const { layout, services, supervisor } = computer;
    const { limits } = services.config;
    setMaxListeners(0, this.signal);
    this.label = request.label ?? '';
    this.kind = kindOf(request);
    this.log = computer.log.child({ session: name });
    this.damage = services.damage;
    this.dir = join(layout.sessions, name);
    this.stateDir = join(this.dir, 'state');
    this.runDir = join(layout.run, 'shells', this.id);
    // Each start empties `run`, so an upload that a crash cut short doesn't stay.
    this.workdir = new Workdir(join(this.dir, 'work'), services.runtime.owner, limits, layout.run);
    this.control = computer.seat.createControl(name);
    this.control.on('change', ({ held }) => {
      this.window?.setHeld(held);
      if (held)
        supervisor.browser().then(
          (browser) => browser.dismissLeaveDialogs(),
          () => {},
        );
    });
    this.approvals = new Approvals(name).on('asked', (approval) => computer.emit('approval', approval));
    this.changes = new SessionChanges(this, request, (sent) =>
      computer.skills.readsOf(new URL(sent.url).origin).some((kind) => isKind(kind, sent)),
    );
    this.skills = new SessionSkills(this, {
      library: computer.skills,
      vault: computer.vault,
      turns: computer.skills.turns,
      withPrivatePage: (work) =>
        computer.identity.withPrivatePage(request.allowed_sites, (page) =>
          this.changes.within(page, () => work(page)),
        ),
      recorder: () => computer.recordRun,
      computerId: computer.id,
      config: services.config,
    });
    this.passkeys = new SessionPasskeys(computer.passkeys, name);
    const { env, mounts } = supervisor.environment.shell;
    this.shell = new Shell({
      mounts,
      machine: supervisor.machine,
      workdir: this.workdir.path,
      skillsDir: computer.skills.activeDir,
      runDir: this.runDir,
      env: { ...env, CONIFER_COMPUTER: computer.name, CONIFER_SESSION: name },
      limits,
      log: this.log,
      onChange: () => this.saver?.saveSoon(),
    });
    if (saved) this.shell.restore(saved.shell);
  }

  /** The web page that it was created at. */
  get firstUrl(): string | undefined {
    return /^https?:/i.test(this.request.url ?? '') ? this.request.url : undefined;
  }

  /** Aborts at the session's end. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  get browser(): SessionBrowser {
    if (this.window) return this.window;
    this.signal.throwIfAborted();
    throw this.kind === 'shell'
      ? noBrowser()
      : new ConiferError(
          'browser-crashed',
          'Chromium crashed. This session gets a new window shortly; try again.',
        );
  }

  get page(): Page {
    this.refuseIfBlind();
    if (this.kind === 'shell') throw noBrowser();
    return this.pageTools;
  }

  get agent(): Agent {
    this.refuseIfBlind();
    this.ownAgent ??= this.computer.createAgent(this);
    return this.ownAgent;
  }

  /** Whether work is going on, which keeps its Computer from idling out. */
  get busy(): boolean {
    return this.calls > 0 || this.control.held;
  }

  async open(): Promise<void> {
    await makeOwnedDir(this.workdir.path, this.computer.services.runtime.owner);
    await mkdir(this.stateDir, { recursive: true });
    if (this.kind !== 'shell')
      await this.openWindow(await this.computer.supervisor.browser(), this.request.url);
    await keepRequest(this.dir, this.request);
    if (this.request.durable) await this.becomeDurable();
    else forgetSession(this.stateDir);
  }

  private async becomeDurable(): Promise<void> {
    const { id, saved, shell } = this;
    const tabs = () => this.window?.listTabs().map(({ url, active }) => ({ url, active }));
    await this.window?.reopenTabs(saved?.tabs ?? []);
    const first = {
      format: 1,
      id,
      request: { ...this.request, url: undefined },
      token_hashes: [],
      tabs: [],
      shell: shell.save(),
    };
    // After a crash of Chromium there is no window, and the last addresses stay.
    const read = () => ({ shell: shell.save(), ...(this.window && { tabs: tabs() }) });
    this.saver = new SessionSaver(this.stateDir, saved ?? (first as SavedSession), read, this.log);
    if (!saved) this.saver.save();
  }

  /** Its end is for good, even if it is durable. */
  forget(): void {
    this.saver?.close();
    forgetSession(this.stateDir);
  }

  async openWindow(browser: Browser, url?: string): Promise<void> {
    const window = await browser.openSession({
      blind: this.kind === 'blind',
      cookieAccess: this.request.cookie_access ?? false,
      allowedSites: this.request.allowed_sites,
      url,
      files: this.workdir,
      passkeys: this.passkeys,
      prepare: this.kind === 'browser' ? (opened) => this.changes.attach(opened) : undefined,
    });
    if (this.signal.aborted) return window.close();
    this.window = window;
    window.on('tabs', () => this.saver?.saveSoon());
    this.control.attach(window.tile);
    window.setHeld(this.control.held);
  }

  /** The window went with Chromium. */
  loseWindow(): void {
    this.changes.lose();
    this.window = undefined;
  }

  /** Throws unless a program may drive the window now. */
  assertDrivable(): void {
    this.refuseIfBlind();
    if (this.control.held) {
      throw new ConiferError(
        'control-not-held',
        'A person has control of this session. Wait until they release it.',
      );
    }
    if (this.skills.running && !this.ownAgent?.busy)
      throw new ConiferError(
        'session-busy',
        `This session is running the skill ${this.skills.running}. Wait for it to end.`,
      );
    if (this.ownAgent?.busy) {
      throw new ConiferError(
        'control-not-held',
        "The session's agent is at work. Wait for its turn to end, or cancel it.",
      );
    }
    this.changes.handOver();
  }

  /** A JPEG for a trace, with secrets blanked. There is none of a blind window, or of one that a person has. */
  async picture(redact = this.secrets.any ? this.secrets.redact : undefined): Promise<Buffer | undefined> {
    if (this.kind !== 'browser' || this.control.held || !this.window) return undefined;
    // With nothing to blank, it need not wait its turn, nor make the next action wait.
    const shot = redact
      ? this.pageTools
          .run({ action: 'screenshot', format: 'jpeg', timeout_ms: PICTURE_MS }, this.signal, {
            quiet: true,
            redact,
          })
          .then(({ screenshot = '' }) => Buffer.from(screenshot, 'base64'))
      : Progress.atMost(PICTURE_MS, this.window.thumbnail());
    return shot.catch(() => undefined);
  }

  issueToken(): string {
    return this.computer.services.tokens.issueSessionToken(this.computer.id, this.id, (hash) =>
      this.saver?.addToken(hash),
    );
  }

  touch(): void {
    this.lastActive = Date.now();
    this.computer.noteWork();
  }

  /** Marks the session busy until the result is called. */
  work(): () => void {
    this.calls++;
    this.touch();
    return () => {
      this.calls--;
      this.touch();
    };
  }

  describe(cdpUrl: string): SessionInfo {
    const unseen = { primary_tab_id: '', owned_tab_ids: [], window_id: 0, active_tab_id: '' };
    const browser = {
      shell: () => null,
      blind: () => ({ ...unseen, ws_url: '' }),
      browser: () => ({ ...(this.window?.describe() ?? unseen), ws_url: cdpUrl }),
    }[this.kind]();
    return {
      name: this.name,
      label: this.label,
      kind: this.kind,
      blind: this.kind === 'blind',
      cookie_access: this.request.cookie_access ?? false,
      durable: this.request.durable ?? false,
      allowed_sites: this.request.allowed_sites ?? null,
      changes: this.request.changes ?? null,
      session_dir: '/work',
      created_at: this.createdAt.toISOString(),
      last_active_at: new Date(this.lastActive).toISOString(),
      browser,
    };
  }

  /** Ends its tokens, window and processes. Its directory stays. */
  async close(reason: ConiferError): Promise<void> {
    const logFailure = (err: unknown) => this.log.error({ err }, 'a part of the session did not close');
    // First, while its tools still work: it interrupts them and stores their results.
    await this.ownAgent?.close().catch(logFailure);
    this.saver?.close();
    this.ending.abort(reason);
    this.computer.services.tokens.endSessionTokens(this.id);
    // Before the window goes, so that keys that a person holds down are released into it.
    await this.control.close().catch(logFailure);
    await this.skills.close().catch(logFailure);
    this.pageTools.close();
    await Promise.all([this.shell.close().catch(logFailure), this.window?.close().catch(logFailure)]);
    this.window = undefined;
    await removeTree(this.runDir);
  }

  private refuseIfBlind(): void {
    if (this.kind !== 'blind') return;
    throw new ConiferError('blind-session', 'Only a person can use a blind session. Use a browser session.');
  }
}
