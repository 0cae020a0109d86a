import { getDomain } from 'tldts';
import type { PasskeyStore } from '../../vault/passkey-store.ts';
import type { PasskeyCall } from './calls.ts';

/** The page's script sent the message, so Chromium's own check of the site can't be relied on. */
function speaksFor(origin: string, rpId: string): boolean {
  const host = URL.parse(origin)?.hostname ?? '';
  return (
    host === rpId || (host.endsWith(`.${rpId}`) && getDomain(rpId, { allowPrivateDomains: true }) !== null)
  );
}

/** What a site says of its passkeys. One that it revokes is hidden and not deleted, since a site can be wrong. */
export function heedSignal(store: PasskeyStore, call: PasskeyCall): void {
  const { kind, rpId, listed, userHandle, userName, userDisplayName } = call.request;
  if (speaksFor(call.origin, rpId))
    store.update(rpId, ({ id, user_handle, revoked_at = new Date().toISOString() }) => {
      if (kind === 'unknown') return listed.includes(id) ? { revoked_at } : {};
      if (user_handle !== userHandle) return {};
      if (kind === 'renamed') return { user_name: userName, user_display_name: userDisplayName };
      return { revoked_at: listed.includes(id) ? undefined : revoked_at };
    });
  call.reply(false);
}
