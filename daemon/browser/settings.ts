import { X509Certificate } from 'node:crypto';
import type { Logger } from 'pino';
import type { BrowserConfig } from '../contract/config/browser.ts';
import type { Settings } from '../contract/settings.ts';
import type { CdpSession } from './cdp/connection.ts';
import { POLICIES } from './chromium.ts';

/** The config's `browser`, with a Computer's own settings laid over it. `proxy` holds no password. */
export type BrowserSettings = BrowserConfig & Pick<Settings, 'location' | 'permissions' | 'certificates'>;

export function policiesFor({ certificates = [] }: BrowserSettings): object {
  const CACertificates = certificates.map((pem) => new X509Certificate(pem).raw.toString('base64'));
  return CACertificates.length ? { ...POLICIES, CACertificates } : POLICIES;
}

/** One that Chromium refuses stays ungranted: no setting may keep a Computer from starting. */
export async function grantPermissions(
  root: CdpSession,
  { permissions = {} }: BrowserSettings,
  log: Logger,
): Promise<void> {
  for (const [origin, names] of Object.entries(permissions))
    for (const name of names)
      await root
        .send('Browser.setPermission', { origin, permission: { name }, setting: 'granted' })
        .catch((err) => log.warn({ err, origin, name }, 'a permission was not granted'));
}
