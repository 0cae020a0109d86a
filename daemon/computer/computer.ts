import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { Agent } from '../agent/agent.ts';
import type { ComputerInfo, ComputerState } from '../contract/computers.ts';
import { ConiferError, hasCode, hasSlug, messageOf } from '../contract/errors.ts';
import type { ChangeSettings } from '../contract/settings.ts';
import { Seat } from '../desktop/seat.ts';
import { Artifacts } from '../files/artifacts.ts';
import { removeTree } from '../files/remove-tree.ts';
import { SkillLibrary } from '../skills/library/library.ts';
import { ArtifactRecords } from '../store/artifacts.ts';
import type { ComputerRecord } from '../store/computers.ts';
import { PasskeyStore } from '../vault/passkey-store.ts';
import { Vault } from '../vault/vault.ts';
import { agentHost } from './agent-host.ts';
import { assertCapacityFor } from './capacity.ts';
import { DesktopSupervisor } from './desktop-supervisor.ts';
import type { ComputerEvents } from './events.ts';
import { Identity } from './identity.ts';
import { IdleTimer } from './idle-timer.ts';
import { type Layout, layoutOf } from './layout.ts';
import type { Services } from './services.ts';
import type { Session } from './session.ts';
import type { RunRecorder } from './session-skills.ts';
import { Sessions } from './sessions.ts';
import { SettingsStore } from './settings-store.ts';
import { SignIns } from './sign-in.ts';
import type { BatchService } from './skill-tools-host.ts';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;

/** One Computer and its life cycle. Changes of state run one after another, and repeating one is harmless. */
export class Computer extends EventEmitter<ComputerEvents> {
  readonly id: string;
  readonly name: string;
  readonly layout: Layout;
  readonly log: Logger;
  readonly sessions = new Sessions(this);
  readonly signIns: SignIns = new SignIns(this);
  readonly artifacts: Artifacts;
  readonly skills: SkillLibrary;
  readonly vault: Vault;
  readonly passkeys: PasskeyStore;
  readonly settings: SettingsStore;
  readonly identity: Identity = new Identity(this);
  readonly seat: Seat;
  readonly idle = new IdleTimer(
    () => this.phase === 'paused' || this.sessions.list().some((session) => session.busy),
    () => this.inBackground('it was idle; stopping', this.stop()),
  );

  /** Set by whoever keeps its runs. */
  recordRun?: RunRecorder;
  batches?: BatchService;

  private phase: Exclude<ComputerState, 'recovering'> = 'stopped';
  private running?: { supervisor: DesktopSupervisor; since: Date };
  /** It is stopped only for a moment, so callers are told to try again. */
  private restarting = false;
  private lastError: string | null = null;
  private readonly change = pLimit(1);
  /** Aborts when the daemon shuts down or the Computer is deleted: nothing starts after that. */
  private readonly closing = new AbortController();

  constructor(
    private record: ComputerRecord,
    readonly services: Services,
  ) {
    super();
    const { home, store, config, damage, log } = services;
    this.setMaxListeners(0);
    this.id = record.id;
    this.name = record.name;
    this.layout = layoutOf(home, record.id);
    this.log = log.child({ computer: record.name });
    this.seat = new Seat(config.desktop);
    this.settings = new SettingsStore(this.layout, services);
    this.vault = new Vault(this.layout.vault, services);
    this.passkeys = new PasskeyStore(this.layout.vault, services);
    this.skills = new SkillLibrary({
      dir: this.layout.skills,
      picturesDir: this.layout.stepPictures,
      damage,
      holdsSecret: (text) => this.sessions.list().some(({ secrets }) => secrets.holds(text)),
    });
    const records = new ArtifactRecords(store.db, record.id);
    this.artifacts = new Artifacts({ dir: this.layout.artifacts, records, config, damage, log: this.log });
  }

  get state(): ComputerState {
    return this.phase === 'running' && this.supervisor.recovering ? 'recovering' : this.phase;
  }

  get supervisor(): DesktopSupervisor {
    if (this.running) return this.running.supervisor;
    throw this.stopped();
  }

  describe(): ComputerInfo {
    const { id, name, persistent, created_at, idle_timeout_seconds } = this.record;
    return {
      id,
      name,
      state: this.state,
      persistent,
      sessions: this.sessions.list().length,
      idle_timeout_seconds: idle_timeout_seconds ?? this.services.config.idle_timeout_seconds,
      created_at,
      started_at: this.running?.since.toISOString() ?? null,
      last_error: this.lastError,
    };
  }

  assertRunning(): void {
    if (this.phase === 'running') return;
    if (this.phase === 'starting' || this.restarting)
      throw new ConiferError('sandbox-not-ready', `${this.name} is starting. Try again.`);
    if (this.phase !== 'paused') throw this.stopped();
    throw new ConiferError(
      'computer-paused',
      `${this.name} is paused. Run: conifer computer resume ${this.name}`,
    );
  }

  issueToken(): string {
    if (this.record.wanted !== 'running') throw this.stopped();
    return this.services.tokens.issueComputerToken(this.id);
  }

  createAgent(session: Session): Agent {
    return new Agent(agentHost(this, session), this.services.config, session.log);
  }

  noteFault({ message }: Error): void {
    this.lastError = message;
  }

  noteWork(): void {
    this.idle.renew();
  }

  setIdleTimeout(seconds: number): void {
    this.save({ idle_timeout_seconds: seconds });
    if (this.running) this.idle.set(seconds);
  }

  async pids(): Promise<number[]> {
    return (await this.running?.supervisor.machine.pids()) ?? [];
  }

  start(): Promise<void> {
    return this.change(() => (this.running ? this.thaw() : this.boot()));
  }

  /** It rejects if Chromium could not save, though the Computer has stopped all the same. */
  stop(): Promise<void> {
    return this.change(async () => {
      const saved = this.saveIfRoom({ wanted: 'stopped' });
      const supervisor = this.running?.supervisor;
      await this.halt();
      await removeTree(this.layout.sessions);
      if (!saved) this.save({ wanted: 'stopped' });
      await this.discardRunState();
      if (!supervisor?.saveFailure || !this.record.persistent) return;
      this.noteFault(supervisor.saveFailure);
      // A stop is how a full disk is freed, and must work there.
      if (!hasSlug(supervisor.saveFailure, 'storage-exhausted'))
        throw new ConiferError('save-failed', `${this.name} has stopped. ${this.lastError}`);
    });
  }

  pause(): Promise<void> {
    return this.change(() => this.freeze());
  }

  resume(): Promise<void> {
    return this.change(() => this.thaw());
  }

  /** What is stored is always what is in force, so a running Computer restarts. */
  changeSettings(changes: ChangeSettings): Promise<void> {
    const store = this.settings.prepare(changes);
    return this.whileStopped('to take new settings', async () => store());
  }

  /** Runs `work` with Chromium closed and all of the profile on disk. The Computer then runs, or is paused, as before. */
  whileStopped(purpose: string, work: () => Promise<void>): Promise<void> {
    return this.change(async () => {
      this.closing.signal.throwIfAborted();
      if (this.sessions.list().length) {
        const message = `Chromium must close ${purpose}, and ${this.name} has sessions. End them first; their files stay.`;
        throw new ConiferError('session-busy', message);
      }
      await this.restart(work);
    });
  }

  private async restart(meanwhile?: () => Promise<void>): Promise<void> {
    const [wasRunning, wasPaused] = [Boolean(this.running), this.phase === 'paused'];
    this.restarting = wasRunning;
    try {
      await this.halt();
      await meanwhile?.();
    } finally {
      if (wasRunning) await this.bootWithRetry().finally(() => (this.restarting = false));
      if (wasPaused) await this.freeze();
    }
  }

  private async freeze(): Promise<void> {
    if (this.phase === 'paused') return;
    await this.supervisor.machine.pause();
    this.setPhase('paused');
  }

  /** Resolves when the changes of state that were asked for so far are over. */
  async settled(): Promise<void> {
    await this.change(() => {});
  }

  /** At the daemon's start: goes on from where the last daemon was, however that ended. */
  restore(): void {
    const resumes = this.record.persistent && this.record.wanted === 'running';
    if (resumes) this.setPhase('starting');
    if (resumes) this.sessions.admitDurable();
    this.inBackground(undefined, resumes ? this.change(() => this.bootWithRetry()) : this.stop());
  }

  /** At the daemon's end. A persistent Computer keeps its `ct_` and its sessions' files, and starts again. */
  async shutDown(): Promise<void> {
    this.closing.abort(
      new ConiferError('computer-stopped', 'The daemon is shutting down. Try again when it is back.'),
    );
    await (this.record.persistent ? this.change(() => this.halt()) : this.stop());
    this.artifacts.close();
  }

  delete(): Promise<void> {
    this.closing.abort(
      new ConiferError('computer-not-found', `${this.name} was deleted. Create a new Computer.`),
    );
    return this.change(async () => {
      const saved = this.saveIfRoom({ wanted: 'deleted' });
      await this.halt();
      this.artifacts.close();
      this.emit('discard');
      await removeTree(this.layout.dir);
      if (!saved) this.save({ wanted: 'deleted' });
      this.services.tokens.endComputerTokens(this.id);
      this.services.store.deleteComputer(this.id);
    });
  }

  private async boot(): Promise<void> {
    const { signal } = this.closing;
    this.setPhase('starting');
    try {
      signal.throwIfAborted();
      assertCapacityFor('Computer', this.services);
      await removeTree(this.layout.run);
      await this.skills.prepare();
      const supervisor = await DesktopSupervisor.start(this, signal);
      this.running = { supervisor, since: new Date() };
      this.watch(supervisor);
      this.save({ wanted: 'running' });
      await this.sessions.restoreDurable();
    } catch (error) {
      this.lastError = messageOf(error);
      await this.halt();
      if (error instanceof ConiferError) throw error;
      this.log.error({ err: error }, 'the Computer did not start');
      throw new ConiferError(
        'desktop-unavailable',
        `${this.name} did not start: ${this.lastError}. Run: conifer doctor`,
      );
    }
    this.lastError = null;
    this.idle.set(this.describe().idle_timeout_seconds);
    this.setPhase('running');
  }

  /** For a start that no caller would repeat. The cause of a failure, such as Docker restarting, often passes. */
  private async bootWithRetry(waitMs = FIRST_RETRY_MS): Promise<void> {
    const { signal } = this.closing;
    const again = async () => {
      if (this.running || this.record.wanted !== 'running') return;
      await this.bootWithRetry(Math.min(waitMs * 2, LONGEST_RETRY_MS));
    };
    await this.boot().catch((error) => {
      delay(waitMs, undefined, { signal }).then(
        () => this.inBackground(undefined, this.change(again)),
        () => {},
      );
      throw error;
    });
  }

  private watch(supervisor: DesktopSupervisor): void {
    supervisor.on('crashed', () => {
      this.sessions.loseWindows();
      this.emit('state');
    });
    supervisor.on('recovered', (browser) => {
      this.sessions.reopenWindows(browser);
      this.emit('state');
    });
    void supervisor.machine.lost.then((crash) => {
      const restart = this.change(async () => {
        if (this.running?.supervisor !== supervisor) return;
        await this.halt().catch((err) => this.log.warn({ err }, 'the lost sandbox did not close cleanly'));
        await this.bootWithRetry();
        this.noteFault(crash);
      });
      this.inBackground(`its sandbox was lost (${crash.message}); starting it again`, restart);
    });
  }

  private async thaw(): Promise<void> {
    const { machine } = this.supervisor;
    if (this.phase !== 'paused') return;
    await machine.resume();
    this.idle.renew();
    this.setPhase('running');
  }

  /** Ends the sessions and processes, and keeps all files. */
  private async halt(): Promise<void> {
    try {
      if (!this.running) return;
      const { supervisor } = this.running;
      // A frozen Chromium couldn't save.
      await this.thaw().catch((err) => this.log.warn({ err }, 'the Computer could not be thawed'));
      this.setPhase('stopping');
      this.idle.set(0);
      await this.sessions
        .endAll(this.closing.signal.reason ?? this.stopped())
        .finally(() => supervisor.close());
    } finally {
      this.running = undefined;
      this.setPhase('stopped');
      await removeTree(this.layout.run);
    }
  }

  /** Removes what a stop doesn't keep, besides the sessions' files. */
  private async discardRunState(): Promise<void> {
    const { profile, identity, skills, stepPictures, vault, runs, sessionLimits } = this.layout;
    this.services.tokens.endComputerTokens(this.id);
    if (this.record.persistent) return;
    this.artifacts.clear();
    this.emit('discard');
    const kept = [profile, identity, skills, stepPictures, vault, runs, sessionLimits];
    await Promise.all(kept.map((dir) => removeTree(dir)));
  }

  private inBackground(warning: string | undefined, work: Promise<void>): void {
    if (warning) this.log.warn(warning);
    work.catch((error) => this.log.error({ reason: messageOf(error) }, 'a change of state failed'));
  }

  private setPhase(phase: Computer['phase']): void {
    if (phase === this.phase) return;
    this.phase = phase;
    this.log.info(`Computer ${phase}`);
    this.emit('state');
  }

  private save(changes: Partial<ComputerRecord>): void {
    const record = { ...this.record, ...changes };
    if (this.record.wanted === 'deleted' || JSON.stringify(record) === JSON.stringify(this.record)) return;
    this.services.store.saveComputer(record);
    this.record = record;
  }

  /** A stop or a delete is how a full disk is freed, so there it goes ahead and is noted afterwards. */
  private saveIfRoom(changes: Partial<ComputerRecord>): boolean {
    try {
      this.save(changes);
      return true;
    } catch (error) {
      if (!hasCode(error, 'SQLITE_FULL')) throw error;
      return false;
    }
  }

  private stopped(): ConiferError {
    return new ConiferError(
      'computer-stopped',
      `${this.name} is stopped. Run: conifer computer start ${this.name}`,
    );
  }
}
