import type { CdpSession } from '../cdp/connection.ts';
import type { StoredCredentials } from '../http-auth.ts';
import type { Uploads } from '../uploads.ts';
import type { Window } from '../window.ts';
import type { Clipboard } from './clipboard.ts';

/** All that a session's CDP clients can reach. */
export interface GatewayContext {
  readonly root: CdpSession;
  readonly window: Window;
  readonly uploads: Uploads;
  readonly clipboard: Clipboard;
  readonly credentials: StoredCredentials;
  readonly cookieAccess: boolean;
  cancelDownload(guid: string): void;
}
