// How a page's WebAuthn call waits for the daemon. The page says what it is about to ask, and is told to go
// on once an authenticator is ready. It says when Chromium has answered, and is told whether that stands.
// Nothing secret travels this way, and Chromium itself checks which site a page may speak for.

/** The event by which the page's world hands a port to the extension's, and the name of that port. */
export const PASSKEY_CHANNEL = 'conifer-passkey';

export interface PasskeyRequest {
  /** After these two come the site's signals: of a passkey that it doesn't know, of all that it accepts, of new names. */
  kind: 'create' | 'get' | 'unknown' | 'accepted' | 'renamed';
  rpId: string;
  /** The ids, in base64url, that a `get` allows, a `create` excludes or a signal names. */
  listed: string[];
  /** The site only offers a sign-in, as for autofill, and nobody has chosen it. */
  conditional: boolean;
  roaming: boolean;
  /** It requires something that the Computer's passkeys don't have. */
  unsupported?: boolean;
  userHandle?: string;
  userName?: string;
  userDisplayName?: string;
}

export type PageMessage = PasskeyRequest | 'answered';

/** `unchanged` leaves the call to a CDP client's own authenticator, and `false` refuses it. */
export type PasskeyReply = 'proceed' | 'unchanged' | false;
