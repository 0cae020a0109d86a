import { setTimeout as delay } from 'node:timers/promises';
import { SOON_MS } from '../browser/timers.ts';
import { ConiferError } from '../contract/errors.ts';
import type { SignInCheck } from '../contract/sign-in.ts';
import { checkOf, looksSignedIn, originOf, signsIn } from '../skills/sign-in/sign-in-check.ts';
import type { Identity } from './identity.ts';
import type { Session } from './session.ts';

const LOAD_WAIT_MS = 15_000;
const FIRST_LOOKS = 10;
const LOOK_EVERY_MS = 500;

/** What a person's Done rests on. Of their window it learns only whether a page asks for a sign-in. */
export class SignInEvidence {
  private asked = false;
  private wasSlow = false;

  constructor(
    private readonly session: Session,
    /** Where the sign-in began, if that is known. */
    private readonly url: string | undefined,
    private readonly identity: Pick<Identity, 'confirm'>,
  ) {
    if (url) this.watchFirstPage().catch(() => {});
  }

  /** Waits first, since closing the window could cut the sign-in short. A page that never rests is said so once. */
  async gather(signal: AbortSignal): Promise<SignInCheck | undefined> {
    const { inputSession } = this.session.control;
    await inputSession?.inOrder(() => inputSession.settled());
    const window = this.session.browser.humanControls;
    const looksFinished = () => looksSignedIn(window);
    const waiting = { timeoutMs: LOAD_WAIT_MS, patienceMs: SOON_MS, looksFinished, signal };
    if (!this.wasSlow && !(await window.untilAtRest(waiting))) {
      this.wasSlow = true;
      const message = 'The site is still loading. Press Done again once you see that you are signed in.';
      throw new ConiferError('page-timeout', message);
    }
    const { url, asked: asks } = this;
    if (!url) return undefined;
    const signs = await signsIn(window);
    // A second visit would begin another round with the provider, and the site would forget this one.
    const isAtProvider = originOf(window.url) !== originOf(url) && signs?.form && !signs.signOut;
    if (isAtProvider) return checkOf('signed_out', url);
    return this.identity.confirm({ url, asks }, window.url, signal).catch((error) => {
      signal.throwIfAborted();
      if (!(error instanceof ConiferError)) throw error;
      return checkOf('unknown', url, 'no window could be opened to look.');
    });
  }

  /** Until the person acts, the window shows what a visitor gets who is not signed in. */
  private async watchFirstPage(): Promise<void> {
    const { humanControls } = this.session.browser;
    for (let look = 0; look < FIRST_LOOKS && !this.asked && !humanControls.wasUsed; look++) {
      const signs = await signsIn(humanControls);
      this.asked = Boolean(signs?.form || signs?.link);
      await delay(LOOK_EVERY_MS, undefined, { signal: this.session.signal });
    }
  }
}
