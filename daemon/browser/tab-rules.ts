import type { CdpSession } from './cdp/connection.ts';
import type { Locale } from './locale.ts';
import { emulateLocale } from './locale.ts';
import type { Sites } from './sites.ts';
import { WATCH_TIMERS } from './timers.ts';

/** What a tab's owner asks of it, and of each of its frames. */
export interface TabRules {
  /** No CDP client or worker may see it. */
  blind: boolean;
  /** It is blind, but the daemon drives it and no person does. */
  private?: boolean;
  sites: Sites;
  locale: Locale;
}

/** Applies the rules through the daemon's own session, which no client can change. */
export function enforce(session: CdpSession, { blind, sites, locale }: TabRules): void {
  emulateLocale(session, locale);
  if (blind || sites.restricted) {
    // A service worker would see a blind tab's requests, and could answer for a site off the list.
    session.post('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 });
    session.post('Network.setBypassServiceWorker', { bypass: true });
  }
  if (blind) {
    session.post('Network.setCacheDisabled', { cacheDisabled: true });
    // Automation could have started the site's shared worker, with a script of its own.
    session.post('Page.addScriptToEvaluateOnNewDocument', {
      source: `delete globalThis.SharedWorker; ${WATCH_TIMERS}`,
      runImmediately: true,
    });
  }
}
