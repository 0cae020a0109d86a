import { addAbortListener } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import type { SignIn } from '../computer/sign-in.ts';
import type { SkillVersion } from '../contract/skills.ts';

const LINK_SECONDS = 86_400;

interface Attempt {
  done: Promise<boolean>;
  abort: AbortController;
  waiters: Set<Waiter>;
  signIn?: SignIn;
}

export interface Waiter {
  /** The page that asked for a sign-in. */
  url: string;
  /** When the run began that met it. */
  since: number;
  /** The vault has signed in for this run before, and it didn't help. */
  needsPerson: boolean;
  session: Session;
  signal: AbortSignal;
  onAsked(signIn: SignIn): void;
}

/** Gets a Computer signed in to a site again: once, however many runs wait for it. */
export class SignInGate {
  private readonly attempts = new Map<string, Attempt>();
  private readonly signedInAt = new Map<string, number>();
  /** The state of the vault with which a site was last tried in vain. Another try could lock the account. */
  private readonly failedWith = new Map<string, string>();

  constructor(
    private readonly computer: Computer,
    private readonly announce: (signIn: SignIn) => void,
  ) {}

  /** Resolves with whether the run should try again. */
  async pass(waiter: Waiter): Promise<boolean> {
    const origin = URL.parse(waiter.url)?.origin ?? 'null';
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

  private begin(origin: string, first: Waiter): Attempt {
    const attempt: Attempt = {
      abort: new AbortController(),
      waiters: new Set(),
      done: Promise.resolve(false),
    };
    const signIn = async () =>
      (!first.needsPerson && (await this.withVault(origin, first, attempt.abort.signal))) ||
      this.withPerson(first.url, attempt);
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

  private async withVault(origin: string, { session }: Waiter, signal: AbortSignal): Promise<boolean> {
    const { vault, skills, identity, log } = this.computer;
    const fits = (urls: string[] = []) => urls.some((url) => URL.parse(url)?.origin === origin);
    const entries = vault.listIfUnlocked().filter(({ origins }) => fits(origins));
    const isFromVault = ({ secrets }: SkillVersion) =>
      Object.values(secrets).some((secret) => entries.some(({ name }) => name === secret.vault));
    const skill = skills.active().find((each) => /^sign-in(-|$)/.test(each.name) && isFromVault(each));
    // With several accounts, a guess could do the work as the wrong one.
    const [password, other] = entries.filter(({ type }) => type === 'password');
    const state = JSON.stringify([entries, skill?.version]);
    if (this.failedWith.get(origin) === state || !(skill || (password && !other))) return false;
    const attempt = skill
      ? session.skills
          .run(skill.name, { repair: false }, { operator: true, signal })
          .then(({ stopped }) => !stopped)
      : identity.signIn(password?.name ?? '', signal).then(({ status }) => status === 'signed_in');
    const signedIn = await attempt.catch((err) => void log.warn({ err }, 'the vault could not sign in'));
    if (!signedIn && !signal.aborted) this.failedWith.set(origin, state);
    return signedIn === true;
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
