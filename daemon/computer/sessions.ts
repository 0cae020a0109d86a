import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from '../browser/browser.ts';
import { ConiferError } from '../contract/errors.ts';
import type { CreateSession, KeptSession } from '../contract/sessions.ts';
import { removeTree } from '../files/remove-tree.ts';
import { assertCapacityFor } from './capacity.ts';
import { savedSessions } from './durable-session.ts';
import { keptRequest } from './kept-session.ts';
import { pickName } from './names.ts';
import { kindOf, Session, type SessionHost } from './session.ts';
import { SessionLimits } from './session-limits.ts';

/** A Computer's sessions, by name. */
export class Sessions {
  private readonly live = new Map<string, Session>();
  /** Names whose session is being made or taken down. They are taken, though no route finds them. */
  private readonly changing = new Map<string, Promise<unknown>>();

  private readonly limits = new SessionLimits(() => this.computer.layout.sessionLimits);

  constructor(private readonly computer: SessionHost & { assertRunning(): void }) {}

  list(): Session[] {
    return [...this.live.values()];
  }

  /** The names of ended sessions whose files are kept for a new one of that name, until the next stop. */
  kept(): string[] {
    const dir = this.computer.layout.sessions;
    return (existsSync(dir) ? readdirSync(dir) : []).filter(
      (name) => !this.live.has(name) && !this.changing.has(name),
    );
  }

  /** Its kind is null if an older release made it. */
  describeKept(name: string): KeptSession {
    const request = keptRequest(join(this.computer.layout.sessions, name));
    return { name, kind: request ? kindOf(request) : null, label: request?.label ?? '' };
  }

  /** With the kind, label and limits that it had. */
  reopen(name: string): Promise<Session> {
    const request = keptRequest(this.keptDir(name));
    if (request) return this.create({ ...request, name });
    const message = `What kind of session "${name}" was is not known. Create one of that name, which gets its files.`;
    throw new ConiferError('invalid-field', message);
  }

  async discard(name: string): Promise<void> {
    await this.holdName(name, removeTree(this.keptDir(name)));
  }

  find(name: string): Session | undefined {
    return this.live.get(name);
  }

  get(name: string): Session {
    const session = this.live.get(name);
    if (session) return session;
    throw new ConiferError(
      'session-not-found',
      `${this.computer.name} has no session "${name}". Create it, or list those that it has.`,
    );
  }

  async create(request: CreateSession): Promise<Session> {
    const { services } = this.computer;
    const name = request.name ?? pickName();
    this.computer.assertRunning();
    if (this.live.has(name) || this.changing.has(name)) {
      throw new ConiferError(
        'session-name-taken',
        `The name "${name}" is in use. Choose another, or leave it out.`,
      );
    }
    const { sessions: most } = services.config.limits;
    if (this.live.size + this.changing.size >= most) {
      throw new ConiferError(
        'session-limit',
        `A Computer has at most ${most} sessions (limits.sessions). End one.`,
      );
    }
    assertCapacityFor(kindOf(request) === 'shell' ? 'shell-only session' : 'session with a window', services);
    const session = new Session(name, request, this.computer);
    this.limits.keep(name, request);
    return this.holdName(name, this.open(session));
  }

  /** For a client that finds its session gone: a new one, with the limits that the last of that name had. */
  recreate(name: string): Promise<Session> {
    return this.create({ name, ...this.limits.of(name) });
  }

  /** While the Computer starts, a durable session's token is told to try again, and not that it has ended. */
  admitDurable() {
    const { id, layout, services } = this.computer;
    const all = savedSessions(layout.sessions, services.damage);
    for (const [, saved] of all) services.tokens.admitSessionTokens(id, saved.id, saved.token_hashes);
    return all;
  }

  /** Before the Computer counts as running. One that can't be opened is tried again at the next start. */
  async restoreDurable(): Promise<void> {
    const restoring = this.admitDurable().map(async ([name, saved]) => {
      const session = new Session(name, saved.request, this.computer, saved);
      try {
        await session.open();
        this.live.set(name, session);
      } catch (err) {
        session.log.error({ err }, 'a durable session did not come back');
        await session.close(ended(session));
      }
    });
    await Promise.all(restoring);
  }

  /** Harmless for a session that has already ended. */
  async destroy(session: Session, { clean = false } = {}): Promise<void> {
    if (this.live.get(session.name) === session) {
      session.forget();
      if (!session.servesMcp) this.limits.forget(session.name);
    }
    await this.end(session, ended(session), clean);
  }

  /** Ends them all. Their directories stay. The Computer must already refuse new ones. */
  async endAll(reason: ConiferError): Promise<void> {
    await Promise.allSettled(this.changing.values());
    await Promise.all(this.list().map((session) => this.end(session, reason, false)));
  }

  loseWindows(): void {
    for (const session of this.live.values()) session.loseWindow();
  }

  reopenWindows(browser: Browser): void {
    for (const session of this.list().filter(({ kind }) => kind !== 'shell')) {
      session
        .openWindow(browser)
        .catch((err) => session.log.error({ err }, 'a window could not be opened again'));
    }
  }

  private keptDir(name: string): string {
    if (this.kept().includes(name)) return join(this.computer.layout.sessions, name);
    throw new ConiferError('session-not-found', `${this.computer.name} keeps no ended session "${name}".`);
  }

  private async open(session: Session): Promise<Session> {
    const inherited = existsSync(session.dir);
    try {
      await session.open();
      this.computer.assertRunning();
    } catch (error) {
      session.forget();
      await session.close(ended(session));
      if (!inherited) await removeTree(session.dir);
      throw error;
    }
    this.live.set(session.name, session);
    session.touch();
    session.log.info({ kind: session.kind }, 'session created');
    return session;
  }

  private async end(session: Session, reason: ConiferError, clean: boolean): Promise<void> {
    if (this.live.get(session.name) !== session) return;
    this.live.delete(session.name);
    await this.holdName(
      session.name,
      session.close(reason).then(() => (clean ? removeTree(session.dir) : undefined)),
    );
    session.log.info('session ended');
  }

  private holdName<T>(name: string, work: Promise<T>): Promise<T> {
    const held = work.finally(() => this.changing.delete(name));
    this.changing.set(name, held);
    return held;
  }
}

function ended({ name }: Session): ConiferError {
  return new ConiferError('session-not-found', `The session "${name}" has ended. Create a new one.`);
}
