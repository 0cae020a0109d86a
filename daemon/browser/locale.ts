import type { Settings } from '../contract/settings.ts';
import type { CdpSession } from './cdp/connection.ts';

export interface Locale {
  /** What `Intl` uses. */
  language: string;
  location?: Settings['location'];
}

/** Chromium's own locale follows the translations that are installed, so each page is told instead. */
export function emulateLocale(session: CdpSession, { language, location }: Locale): void {
  // Left alone, the override stays free for a CDP client: a process can have only one.
  if (language.toLowerCase() !== 'en-us') session.post('Emulation.setLocaleOverride', { locale: language });
  if (location) session.post('Emulation.setGeolocationOverride', { accuracy: 100, ...location });
}
