import { randomBytes } from 'node:crypto';
import { addAbortListener, EventEmitter, once } from 'node:events';
import { siteOf } from '../browser/site-data/site-data.ts';
import { ConiferError, hasSlug } from '../contract/errors.ts';
import type { CreateSession } from '../contract/sessions.ts';
import type {
  BeginSignIn,
  DoneRequest,
  SignInCheck,
  SignInEnding,
  SignInInfo,
  Stakes,
} from '../contract/sign-in.ts';
import type { Identity } from './identity.ts';
import type { Session } from './session.ts';
import { SignInEvidence } from './sign-in-evidence.ts';

/** How long a link waits by default, and how long the person has at least once they open it. */
const SIGN_IN_SECONDS = 900;
const ENDED_KEPT = 100;
/** It doesn't expire under someone who did something this recently. */
const AT_WORK_SECONDS = 300;

interface Sessions {
  get(name: string): Session;
  create(request: CreateSession): Promise<Session>;
  destroy(session: Session, options: { clean: boolean }): Promise<void>;
}

interface SignInHost {
  readonly sessions: Sessions;
  readonly identity: Pick<Identity, 'confirm' | 'signOut'>;
  readonly state: string;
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
  private check?: SignInCheck;
  /** Ends a Done that is still waiting. */
  private checking = new AbortController();
  private readonly evidence: SignInEvidence;
  private readonly sessionWatch: Disposable;

  constructor(
    readonly session: Session,
    private readonly request: BeginSignIn,
    private readonly computer: SignInHost,
    private readonly leave: () => Promise<void>,
  ) {
    super();
    this.setMaxListeners(0);
    this.evidence = new SignInEvidence(session, request.url ?? session.firstUrl, computer.identity);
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
      check: this.check,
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
    this.stopChecking();
    this.access = new AbortController();
    this.extend(this.request.expires_in_seconds ?? SIGN_IN_SECONDS);
    this.enter('waiting');
    return this.access.signal;
  }

  open(): void {
    this.extend(SIGN_IN_SECONDS);
    this.enter('opened');
  }

  /** What the person is told before they cancel. */
  stakes(): Stakes {
    const { wasUsed, typedAt } = this.session.browser.humanControls;
    const addresses = [...(this.request.url ? [this.request.url] : []), ...typedAt];
    return { used: wasUsed, sites: [...new Set(addresses.map(siteOf))] };
  }

  /** It overtakes a Done that is still waiting. */
  async cancel({ signOut = false } = {}): Promise<void> {
    this.stopChecking();
    for (const site of signOut && !this.finishing ? this.stakes().sites : [])
      await this.computer.identity.signOut(site).catch((error) => {
        if (!hasSlug(error, 'site-not-found')) throw error;
      });
    await this.finish('canceled');
  }

  async done({ stay_if_signed_out }: DoneRequest = {}): Promise<void> {
    const { signal } = this.checking;
    if (!this.finishing && this.computer.state === 'running') {
      const check = await this.evidence.gather(signal).catch((error) => {
        if (!signal.aborted) throw error;
        return undefined;
      });
      if (signal.aborted) return void (this.finishing && (await this.ended));
      this.check = check;
      if (stay_if_signed_out && check?.state === 'signed_out') return;
    }
    await this.finish('done');
  }

  /** The first ending counts. */
  private async finish(ending: SignInEnding): Promise<SignInEnding> {
    if (this.finishing) return this.ended;
    this.finishing = true;
    clearTimeout(this.timer);
    this.sessionWatch[Symbol.dispose]();
    this.access.abort();
    this.stopChecking();
    await this.leave();
    this.endedAt = new Date();
    this.enter(ending);
    this.emit('end', ending);
    return ending;
  }

  private stopChecking(): void {
    this.checking.abort();
    this.checking = new AbortController();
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

  constructor(private readonly computer: SignInHost) {}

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

  isUnderWayAt(url: string): boolean {
    return this.list().some((signIn) => !signIn.over && signIn.describe().site === new URL(url).host);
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
    const session = await this.computer.sessions.create({ name, blind: true, url: request.url });
    return this.start(session, request, () => this.computer.sessions.destroy(session, { clean: true }));
  }

  private borrow(name: string, request: BeginSignIn): SignIn {
    const session = this.computer.sessions.get(name);
    if (session.kind !== 'blind') {
      throw new ConiferError('invalid-field', `"${name}" is not a blind session. Name one, or give a url.`);
    }
    if (this.pending(name)) {
      throw new ConiferError('session-busy', `"${name}" has a sign-in. Cancel it, or get a new link to it.`);
    }
    return this.start(session, request, () => session.control.release());
  }

  private start(session: Session, request: BeginSignIn, cleanUp: () => Promise<void>): SignIn {
    return new SignIn(session, request, this.computer, async () => {
      const cleared = cleanUp().catch((err) => session.log.error({ err }, 'a sign-in was not cleaned up'));
      // A frozen window closes only after the resume.
      if (this.computer.state !== 'paused') await cleared;
    });
  }
}
