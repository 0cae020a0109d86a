import { randomBytes } from 'node:crypto';
import { addAbortListener, EventEmitter, once } from 'node:events';
import { ConiferError } from '../contract/errors.ts';
import type { CreateSession } from '../contract/sessions.ts';
import type { BeginSignIn, SignInEnding, SignInInfo } from '../contract/sign-in.ts';
import type { Session } from './session.ts';

/** How long a link waits by default, and how long the person has at least once they open it. */
const SIGN_IN_SECONDS = 900;
const ENDED_KEPT = 100;
const LOAD_WAIT_MS = 15_000;
/** It doesn't expire under someone who did something this recently. */
const AT_WORK_SECONDS = 300;

interface Sessions {
  get(name: string): Session;
  create(request: CreateSession): Promise<Session>;
  destroy(session: Session, options: { clean: boolean }): Promise<void>;
}

/** A request that a person sign in to a site through a blind session. */
export class SignIn extends EventEmitter<{ change: []; end: [SignInEnding] }> {
  /** Settles once the person is cut off and the session is gone, or returned to its creator. */
  readonly ended: Promise<SignInEnding> = once(this, 'end').then(([ending]) => ending);

  private state: SignInInfo['state'] = 'waiting';
  private expiresAt = 0;
  private endedAt: Date | undefined;
  private timer: NodeJS.Timeout | undefined;
  private access = new AbortController();
  private finishing = false;
  private cause?: string;
  private wasSlow = false;
  private readonly sessionWatch: Disposable;

  constructor(
    readonly session: Session,
    private readonly request: BeginSignIn,
    private readonly leave: () => Promise<void>,
  ) {
    super();
    this.setMaxListeners(0);
    this.extend(request.expires_in_seconds ?? SIGN_IN_SECONDS);
    this.sessionWatch = addAbortListener(session.signal, () => {
      if (!this.finishing) this.cause = session.signal.reason?.message;
      void this.finish('canceled');
    });
  }

  get over(): boolean {
    return this.endedAt !== undefined;
  }

  describe(): SignInInfo {
    const { url, reason } = this.request;
    return {
      session: this.session.name,
      state: this.state,
      site: url ? new URL(url).host : null,
      reason: reason || null,
      expires_at: new Date(this.expiresAt).toISOString(),
      ended_at: this.endedAt?.toISOString() ?? null,
      cause: this.cause,
    };
  }

  /** Resolves at the next change of state or after `waitMs`; at once if it is over. */
  async changed(waitMs: number, signal: AbortSignal): Promise<void> {
    if (this.over) return;
    const stop = new AbortController();
    const timeUp = setTimeout(() => stop.abort(), waitMs);
    const link = addAbortListener(signal, () => stop.abort());
    await once(this, 'change', { signal: stop.signal }).catch(() => {});
    clearTimeout(timeUp);
    link[Symbol.dispose]();
  }

  /** Starts a new invitation, and ends the one before. The result aborts when this one ends. */
  invite(): AbortSignal {
    if (this.finishing) throw new ConiferError('link-expired', 'This sign-in is over. Begin a new one.');
    this.access.abort();
    this.access = new AbortController();
    this.extend(this.request.expires_in_seconds ?? SIGN_IN_SECONDS);
    this.enter('waiting');
    return this.access.signal;
  }

  open(): void {
    this.extend(SIGN_IN_SECONDS);
    this.enter('opened');
  }

  async cancel(): Promise<void> {
    await this.finish('canceled');
  }

  /** Before `done`: closing the window now could cut the sign-in short. A page that never rests is said so once. */
  async untilLoaded(): Promise<void> {
    if (this.finishing || this.wasSlow) return;
    await this.session.control.inputSession?.inOrder(() => this.session.control.inputSession?.settled());
    if (await this.session.browser.humanControls.untilLoaded(LOAD_WAIT_MS)) return;
    this.wasSlow = true;
    throw new ConiferError(
      'page-timeout',
      'The site is still loading. Press Done again once you see that you are signed in.',
    );
  }

  /** The first ending counts. */
  async finish(ending: SignInEnding): Promise<SignInEnding> {
    if (this.finishing) return this.ended;
    this.finishing = true;
    clearTimeout(this.timer);
    this.sessionWatch[Symbol.dispose]();
    this.access.abort();
    await this.leave();
    this.endedAt = new Date();
    this.enter(ending);
    this.emit('end', ending);
    return ending;
  }

  private extend(seconds: number): void {
    this.expiresAt = Math.max(this.expiresAt, Date.now() + seconds * 1000);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      const left = AT_WORK_SECONDS - (Date.now() - this.session.control.lastInputAt) / 1000;
      if (left > 1) this.extend(left);
      else void this.finish('expired');
    }, this.expiresAt - Date.now());
  }

  private enter(state: SignInInfo['state']): void {
    this.state = state;
    this.emit('change');
  }
}

/** A Computer's sign-ins, by the names of their sessions. Recent ones stay, so that their end can be read. */
export class SignIns {
  private readonly known = new Map<string, SignIn>();

  constructor(
    private readonly sessions: Sessions,
    private readonly isPaused = () => false,
  ) {}

  list(): SignIn[] {
    return [...this.known.values()];
  }

  get(name: string): SignIn {
    const signIn = this.known.get(name);
    if (signIn) return signIn;
    throw new ConiferError('session-not-found', `There is no sign-in "${name}". Begin one, or list them.`);
  }

  pending(name: string): SignIn | undefined {
    const signIn = this.known.get(name);
    return signIn?.over ? undefined : signIn;
  }

  async begin(request: BeginSignIn): Promise<SignIn> {
    const signIn = request.session ? this.borrow(request.session, request) : await this.make(request);
    const ended = this.list().filter(({ over }) => over);
    for (const { session } of ended.slice(0, -ENDED_KEPT)) this.known.delete(session.name);
    this.known.set(signIn.session.name, signIn);
    return signIn;
  }

  private async make(request: BeginSignIn): Promise<SignIn> {
    const name = `sign-in-${randomBytes(4).toString('hex')}`;
    const session = await this.sessions.create({ name, blind: true, url: request.url });
    return this.start(session, request, () => this.sessions.destroy(session, { clean: true }));
  }

  private borrow(name: string, request: BeginSignIn): SignIn {
    const session = this.sessions.get(name);
    if (session.kind !== 'blind') {
      throw new ConiferError('invalid-field', `"${name}" is not a blind session. Name one, or give a url.`);
    }
    if (this.pending(name)) {
      throw new ConiferError('session-busy', `"${name}" has a sign-in. Cancel it, or get a new link to it.`);
    }
    return this.start(session, request, () => session.control.release());
  }

  private start(session: Session, request: BeginSignIn, cleanUp: () => Promise<void>): SignIn {
    return new SignIn(session, request, async () => {
      const cleared = cleanUp().catch((err) => session.log.error({ err }, 'a sign-in was not cleaned up'));
      // A frozen window closes only after the resume.
      if (!this.isPaused()) await cleared;
    });
  }
}
