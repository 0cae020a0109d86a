import { once } from 'node:events';
import { Progress } from '../util/progress.ts';
import type { CdpSession } from './cdp/connection.ts';
import { CdpError } from './cdp/errors.ts';

/** Until then, a hung page gets no second request. */
const PATIENCE_MS = 60_000;

const isBetweenPages = (error: unknown) => error instanceof CdpError && /active page/.test(error.message);

/**
 * A rough JPEG. Scaling would resize the page, and a session of its own would reset other clients'
 * emulation as it left. Chromium refuses a request between two pages, and never answers one that a
 * navigation overtakes, so both are made again.
 */
export async function captureThumbnail(session: CdpSession): Promise<Buffer> {
  const ask = () =>
    session.send('Page.captureScreenshot', { format: 'jpeg', quality: 50, optimizeForSpeed: true });
  for (;;) {
    const shot = await Progress.run({ timeoutMs: PATIENCE_MS }, (progress) =>
      Promise.race([
        progress.retry(ask, isBetweenPages),
        once(session, 'Page.domContentEventFired', { signal: progress.signal }).then(() => undefined),
      ]),
    );
    if (shot) return Buffer.from(shot.data, 'base64');
  }
}
