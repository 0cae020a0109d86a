import { ConiferError } from '../../contract/errors.ts';
import type { PageInput, Target } from '../../contract/page.ts';
import type { Call } from '../call.ts';
import { checkTarget, element, hasTarget, search } from '../locate.ts';
import { readFrames } from '../outline.ts';
import type { Handlers } from './outcome.ts';

const POLL_MS = 50;

const flat = (text: string) => text.replace(/\s+/g, ' ').trim().toLowerCase();

async function isShown(call: Call, target: Target): Promise<boolean> {
  if (target.ref === undefined) return (await search(call, target, 0)).shown;
  return (await element(call, target)).shown;
}

async function holds(
  call: Call,
  { text, url, gone = false, ...target }: PageInput<'wait'>,
): Promise<boolean> {
  const present: boolean[] = [];
  if (url !== undefined) present.push(call.redact(call.tab.url).includes(url));
  if (text !== undefined) {
    const texts = await readFrames(call, (frame) => frame.ask('prose', null));
    present.push(texts.some(([, prose]) => flat(call.redact(prose)).includes(flat(text))));
  }
  if (hasTarget(target)) {
    const shown = await isShown(call, target).catch((error) => {
      if (gone && error instanceof ConiferError && error.slug === 'stale-ref') return false;
      throw error;
    });
    present.push(shown);
  }
  return present.every((each) => each !== gone);
}

export const waiting: Handlers<'wait'> = {
  async wait(call, input) {
    const { text, url, download, duration_ms, gone } = input;
    if (hasTarget(input)) checkTarget(input);
    else if (text === undefined && url === undefined && !download && !duration_ms)
      throw new ConiferError(
        'invalid-field',
        'Say what to wait for: text, url, an element, download or duration_ms.',
      );
    const timedOut = (what: string) =>
      new ConiferError(
        'page-timeout',
        `After ${call.settings.timeoutMs / 1000} s, ${what}. Take a snapshot, or wait again with a longer timeout_ms.`,
      );
    if (duration_ms) await call.pause(duration_ms);
    if (download && !(await call.until(() => call.settings.news.downloadsDone)))
      throw timedOut('no download has finished');
    for (let started = Date.now(); !(await holds(call, input)); started = Date.now()) {
      if (!call.remainingMs) throw timedOut(gone ? 'it is still there' : 'it has not appeared');
      // A large page is looked at less often, so that it keeps most of its own time.
      await call.pause(Math.min(Math.max(POLL_MS, 2 * (Date.now() - started)), call.remainingMs));
    }
    await call.commit('The wait is over.');
  },
};
