import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { ConiferError } from '../../contract/errors.ts';
import { Progress } from '../../util/progress.ts';
import type { CdpSession } from '../cdp/connection.ts';
import type { SiteStorage } from './import-formats.ts';

/** Chromium writes localStorage one second after a change, and tells nobody when it has. */
const COMMIT_MS = 1200;
const LOAD_MS = 30_000;
/** Without an icon of its own, Chromium would ask the site for one. */
const STAND_IN = btoa('<link rel="icon" href="data:,">');

export const storageFlushed = () => delay(COMMIT_MS);

/** Writes an origin's localStorage from an empty page that stands in for it. The site gets no request. */
export async function writeLocalStorage(
  tab: CdpSession,
  { origin, localStorage }: SiteStorage,
): Promise<void> {
  const stop = tab.subscribe('Fetch.requestPaused', ({ requestId }) => {
    const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
    tab.post('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: STAND_IN });
  });
  const expression = `if (origin !== ${JSON.stringify(new URL(origin).origin)}) throw new Error();
    for (const { name, value } of ${JSON.stringify(localStorage)}) localStorage.setItem(name, value);`;
  try {
    await Progress.run({ timeoutMs: LOAD_MS }, async ({ signal }) => {
      await tab.send('Fetch.enable', {});
      await Promise.all([
        once(tab, 'Page.loadEventFired', { signal }),
        tab.send('Page.navigate', { url: origin }),
      ]);
      const { exceptionDetails } = await tab.send('Runtime.evaluate', { expression });
      if (exceptionDetails)
        throw new ConiferError('invalid-field', 'Chromium refused it, or it is too large.');
    });
  } finally {
    stop();
  }
}
