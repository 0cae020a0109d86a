import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import type { SignIn } from '../computer/sign-in.ts';
import type { SkillVersion } from '../contract/skills.ts';

const LINK_SECONDS = 86_400;
const FRESH_MS = 600_000;

interface Attempt {
  done: Promise<boolean>;
  abort: AbortController;
  waiters: Set<Waiter>;
  signIn?: SignIn;
}

export interface Waiter {
  /** The page that asked for a sign-in. */
  url: string;
  /** Where the run begins, which is the application when the page that asks is a provider's. */
  start?: string;
  /** When the attempt began that met it. */
  since: number;
  /** It was begun again after a sign-in. */
  isRetry: boolean;
  signal: AbortSignal;
  onAsked(signIn: SignIn): void;
}

const originOf = (url = '') => URL.parse(url)?.origin ?? 'null';

/**
 * Gets a Computer signed in to a site again: once, however many runs wait for it. Whether that worked is not asked of
 * the sign-in's page. The runs are tried again, and that decides.
 */
export class SignInGate {
  private readonly attempts = new Map<string, Attempt>();
  private readonly signedInAt = new Map<string, number>();
  /** The state of the vault with which a site was last tried in vain. Another try could lock the account. */
  private readonly failedWith = new Map<string, string>();
  /** The state with which it was last tried, until a run shows what came of that. */
  private readonly triedWith = new Map<string, string>();

  constructor(
    private readonly computer: Computer,
    private readonly announce: (signIn: SignIn) => void,
  ) {}

  /** Resolves with whether the run should try again. */
  async pass(waiter: Waiter): Promise<boolean> {
    const origin = originOf(waiter.url);
    if (origin === 'null') return false;
    if ((this.signedInAt.get(origin) ?? 0) > waiter.since) return true;
    const attempt = this.attempts.get(origin) ?? this.begin(origin, waiter);
    attempt.waiters.add(waiter);
    if (attempt.signIn) waiter.onAsked(attempt.signIn);

    let link: Disposable | undefined;
    try {
      return await new Promise<boolean>((resolve) => {
        link = addAbortListener(waiter.signal, () => resolve(false));
        void attempt.done.then(resolve);
      });
    } finally {
      link?.[Symbol.dispose]();
      attempt.waiters.delete(waiter);
      if (!attempt.waiters.size) attempt.abort.abort();
    }
  }

  /** An attempt that began at `since` has got past the sign-in that this page asked for. */
  held(url: string, since: number): void {
    if (since >= (this.signedInAt.get(originOf(url)) ?? 0)) this.triedWith.delete(originOf(url));
  }

  private begin(origin: string, first: Waiter): Attempt {
    const attempt: Attempt = {
      abort: new AbortController(),
      waiters: new Set(),
      done: Promise.resolve(false),
    };
    const signIn = async () =>
      (await this.withVault(origin, first, attempt.abort.signal)) ||
      this.withPerson(first.start && originOf(first.start) !== origin ? first.start : first.url, attempt);
    attempt.done = signIn()
      .catch((err) => {
        if (!attempt.abort.signal.aborted)
          this.computer.log.warn({ err }, 'a sign-in could not be asked for');
        return false;
      })
      .then((signedIn) => {
        if (signedIn) this.signedInAt.set(origin, Date.now());
        this.attempts.delete(origin);
        return signedIn;
      });
    this.attempts.set(origin, attempt);
    return attempt;
  }

  /** Resolves with whether it was tried. */
  private async withVault(origin: string, { start, isRetry }: Waiter, signal: AbortSignal): Promise<boolean> {
    const { vault, skills, identity, log } = this.computer;
    const tried = this.triedWith.get(origin);
    // The run that was to show what came of it may have been canceled, and this sign-in may simply have expired.
    const isFresh = isRetry || Date.now() - (this.signedInAt.get(origin) ?? 0) < FRESH_MS;
    if (tried && isFresh) this.failedWith.set(origin, tried);
    this.triedWith.delete(origin);
    const entries = vault
      .listIfUnlocked()
      .filter(
        ({ origins, url }) =>
          origins.includes(origin) || (url && [origin, originOf(start)].includes(originOf(url))),
      );
    const isFromVault = ({ secrets }: SkillVersion) =>
      Object.values(secrets).some((secret) => entries.some(({ name }) => name === secret.vault));
    const skill = skills.active().find((each) => /^sign-in(-|$)/.test(each.name) && isFromVault(each));
    // With several accounts, a guess could do the work as the wrong one.
    const [password, other] = entries.filter(({ type }) => type === 'password');
    const state = JSON.stringify([entries, skill?.version]);
    if (this.failedWith.get(origin) === state || !(skill || (password && !other))) return false;
    const attempt = skill
      ? this.withSkill(skill.name, signal)
      : identity.signIn(password?.name ?? '', signal);
    await attempt.catch((err) => log.warn({ err }, 'the vault could not sign in'));
    signal.throwIfAborted();
    // One that met a crash of the browser has said nothing about the password.
    if (this.computer.state === 'running') this.triedWith.set(origin, state);
    return true;
  }

  private async withSkill(name: string, signal: AbortSignal): Promise<void> {
    const { sessions } = this.computer;
    const session = await sessions.create({ name: `run-${randomUUID().slice(0, 8)}`, label: name });
    await session.skills
      .run(name, { repair: false }, { operator: true, signal })
      .finally(() => sessions.destroy(session, { clean: true }));
  }

  private async withPerson(url: string, attempt: Attempt): Promise<boolean> {
    const { signal } = attempt.abort;
    signal.throwIfAborted();
    const reason = 'Runs are waiting for this sign-in.';
    const signIn = await this.computer.signIns.begin({ url, reason, expires_in_seconds: LINK_SECONDS });
    addAbortListener(signal, () => void signIn.cancel());
    attempt.signIn = signIn;
    for (const waiter of attempt.waiters) waiter.onAsked(signIn);
    this.announce(signIn);
    return (await signIn.ended) === 'done';
  }
}
