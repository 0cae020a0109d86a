// Finds out whether a new tab is still asked to sign in. Only evidence gives `signed_in`.
import { readFileSync } from 'node:fs';
import type { HumanControls } from '../../browser/human-controls.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { SignInCheck } from '../../contract/sign-in.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { SIGN_IN_SCRIPT, type SignInSigns, type StrangersView } from './form-types.ts';

const LOAD_WAIT_MS = 15_000;
const TIMERS_WAIT_MS = 4000;

/** A site's page at which to look. */
export interface SignInPlace {
  url: string;
  /** It was seen to ask for a sign-in, so that it no longer does is evidence. */
  asks: boolean;
  /** It was seen to show no sign of a sign-in that held. */
  silent?: boolean;
}

export interface Finding {
  check: SignInCheck;
  /** Where to look next time. */
  place: SignInPlace;
}

let source: string | undefined;

function call(name: 'signInSigns' | 'strangersView'): string {
  source ??= readFileSync(packageFile(SIGN_IN_SCRIPT), 'utf8');
  return `(() => { ${source}; return injected.${name}(); })()`;
}

export const originOf = (url: string) => URL.parse(url)?.origin ?? 'null';
/** A query may hold a code that is good once, and whose second use ends the sign-in. A fragment stays if it is a route. */
export const withoutQuery = (url: string) => url.replace(/\?[^#]*/g, '').replace(/#.*[=&].*/s, '');

/** Of the tab in front. The form may be in any frame. */
export async function signsIn(window: HumanControls): Promise<SignInSigns | undefined> {
  const [main, ...inner] = await window.inFrames<SignInSigns>(call('signInSigns'));
  const has = (sign: 'form' | 'signOut') => [main, ...inner].some((signs) => signs?.[sign]);
  return main && { ...main, form: has('form'), signOut: has('signOut') };
}

export async function looksSignedIn(window: HumanControls): Promise<boolean> {
  const signs = await signsIn(window);
  return Boolean(signs?.signOut && !signs.form && !signs.link && signs.step === 'none');
}

export function checkOf(state: SignInCheck['state'], url: string, why?: string): SignInCheck {
  const { host } = new URL(url);
  const message = {
    signed_in: `A new tab is signed in to ${host}.`,
    signed_out: `A new tab is still asked to sign in to ${host}.`,
    unknown: `Whether a new tab is signed in to ${host} could not be told: ${why ?? 'its page neither asks for a sign-in nor shows one.'}`,
  }[state];
  return { state, message, checked_at: new Date().toISOString() };
}

interface Visit {
  state: SignInCheck['state'];
  /** The site sent the tab to another page. */
  moved?: boolean;
  /** The sign-in may be half done, and then other pages may offer to sign out too. */
  isHeld?: boolean;
  /** Why the page says nothing. */
  failure?: string;
}

async function visit(
  window: HumanControls,
  { url, asks }: SignInPlace,
  signal?: AbortSignal,
): Promise<Visit> {
  signal?.throwIfAborted();
  try {
    await window.loadAlone(url);
  } catch (error) {
    if (!(error instanceof ConiferError)) throw error;
    return { state: 'unknown', failure: 'its page did not load.' };
  }
  const isAtRest = await window.untilAtRest({
    timeoutMs: LOAD_WAIT_MS,
    patienceMs: TIMERS_WAIT_MS,
    looksFinished: () => looksSignedIn(window),
    signal,
  });
  const signs = await signsIn(window);
  const moved = withoutQuery(window.url) !== withoutQuery(new URL(url).href);
  const isAway = originOf(window.url) !== originOf(url);
  if (signs?.form || signs?.link) return { state: 'signed_out', moved };
  if (!signs || signs.broken) return { state: 'unknown', failure: 'its page is empty or shows an error.' };
  if (signs.step === 'certain' || (signs.consent && isAway)) return { state: 'signed_out', moved };
  if (signs.step === 'possible')
    return {
      state: 'unknown',
      isHeld: true,
      failure: 'its page may be a further step, such as terms to accept.',
    };
  if (signs.otherPassword) return { state: 'unknown', failure: 'its page asks for a password.' };
  if (signs.signOut) return { state: 'signed_in' };
  if (!isAtRest) return { state: 'unknown', failure: 'its page did not finish loading.' };
  if (isAway) return { state: 'unknown' };
  const view = await window.inMainFrame<StrangersView>(call('strangersView'));
  // A notice that everyone gets, as during maintenance, has taken the form's place too.
  if (view === 'same') return { state: 'unknown', failure: 'a visitor without cookies gets the same page.' };
  return { state: asks || view === 'sign_in' ? 'signed_in' : 'unknown' };
}

/**
 * Looks in new tabs of a private window. `landing` is where a sign-in has just ended: some sites show their
 * sign-in page to those who are signed in too, and a provider's page may be good only once. A blind
 * window's landing is not kept for the next look.
 */
export async function examine(
  window: HumanControls,
  place: SignInPlace,
  { landing = '', isBlind = false, signal }: { landing?: string; isBlind?: boolean; signal?: AbortSignal },
): Promise<Finding> {
  const { url } = place;
  if (place.silent)
    return {
      check: checkOf('unknown', url, 'its first page looks the same either way. Check another.'),
      place,
    };
  const first = await visit(window, place, signal);
  const asks = place.asks || first.state === 'signed_out';
  const found = { check: checkOf(first.state, url, first.failure), place: { url, asks } };
  if (first.state === 'signed_in' || first.isHeld) return found;

  const isRelevant =
    /^https?:/.test(landing) && (first.state === 'unknown' || originOf(landing) === originOf(url));
  const others = new Set([
    ...(isRelevant ? [withoutQuery(landing)] : []),
    ...(first.moved ? [] : [`${originOf(url)}/`]),
  ]);
  others.delete(new URL(url).href);
  for (const other of others) {
    const { state, isHeld } = await visit(window, { url: other, asks: false }, signal);
    if (isHeld) break;
    if (state === 'signed_in') {
      const next = { url: isBlind ? `${originOf(other)}/` : other, asks: false };
      const silent = next.url !== other && (await visit(window, next, signal)).state !== 'signed_in';
      return { check: checkOf(state, other), place: { ...next, silent } };
    }
    if (state === 'signed_out' && other === withoutQuery(landing))
      return { ...found, check: checkOf(state, url) };
  }
  return found;
}
