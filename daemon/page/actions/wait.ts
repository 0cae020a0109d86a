import { ConiferError } from '../../contract/errors.ts';
import type { PageInput, Target } from '../../contract/page.ts';
import { checkTarget, element, hasTarget, search } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import { readTexts } from '../tabs/read-frames.ts';
import type { Handlers } from './handlers.ts';

const POLL_MS = 20;

const flat = (text: string) => text.replace(/\s+/g, ' ').trim().toLowerCase();

async function isShown(operation: Operation, target: Target): Promise<boolean> {
  if (target.ref === undefined) return (await search(operation, target, 0)).shown;
  return (await element(operation, target)).shown;
}

async function holds(
  operation: Operation,
  { text, url, gone = false, ...target }: PageInput<'wait'>,
): Promise<boolean> {
  const present: boolean[] = [];
  if (url !== undefined) present.push(operation.redact(operation.tab.url).includes(url));
  if (text !== undefined) {
    const texts = await readTexts(operation);
    present.push(texts.some((prose) => flat(operation.redact(prose)).includes(flat(text))));
  }
  if (hasTarget(target)) {
    const shown = await isShown(operation, target).catch((error) => {
      if (gone && error instanceof ConiferError && error.slug === 'stale-ref') return false;
      throw error;
    });
    present.push(shown);
  }
  return present.every((each) => each !== gone);
}

export const waiting: Handlers<'wait'> = {
  async wait(operation, input) {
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
        `After ${operation.settings.timeoutMs / 1000} s, ${what}. Take a snapshot, or wait again with a longer timeout_ms.`,
      );
    if (duration_ms) await operation.sleep(duration_ms);
    if (download && !(await operation.untilTab(() => operation.settings.events.downloadsDone)))
      throw timedOut('no download has finished');
    for (let started = Date.now(); !(await holds(operation, input)); started = Date.now()) {
      if (!operation.remainingMs) throw timedOut(gone ? 'it is still there' : 'it has not appeared');
      // A large page is looked at less often, so that it keeps most of its own time.
      await operation.sleep(Math.min(Math.max(POLL_MS, 2 * (Date.now() - started)), operation.remainingMs));
    }
    await operation.describe('The wait is over.');
  },
};
