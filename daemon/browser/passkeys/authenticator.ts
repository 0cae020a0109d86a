import type { Protocol } from 'devtools-protocol';
import type { StoredPasskey } from '../../vault/passkey-store.ts';
import type { CdpSession } from '../cdp/connection.ts';

const toBase64 = (base64url: string) => Buffer.from(base64url, 'base64url').toString('base64');
const toBase64url = (base64 = '') => Buffer.from(base64, 'base64').toString('base64url');

/** What Chromium knows of a passkey that it has just made. */
export type NewPasskey = Pick<StoredPasskey, 'id' | 'rp_id' | 'user_handle' | 'private_key' | 'discoverable'>;

/**
 * A virtual authenticator that is in a tab for the length of one request. Chromium tells its random id and
 * its events only to the session that added it, so no CDP client can name it and read its keys.
 */
export class Authenticator {
  private constructor(
    private readonly session: CdpSession,
    private readonly authenticatorId: string,
  ) {}

  static async plugIn(session: CdpSession, { roaming }: { roaming: boolean }): Promise<Authenticator> {
    // Any client that leaves the tab turns this off, for all.
    await session.send('WebAuthn.enable', { enableUI: false });
    const { authenticatorId } = await session.send('WebAuthn.addVirtualAuthenticator', {
      options: {
        protocol: 'ctap2',
        ctap2Version: 'ctap2_1',
        transport: roaming ? 'usb' : 'internal',
        hasResidentKey: true,
        hasUserVerification: true,
        isUserVerified: true,
      },
    });
    return new Authenticator(session, authenticatorId);
  }

  async load(passkey: StoredPasskey, signCount: number): Promise<void> {
    const credential: Protocol.WebAuthn.Credential = {
      credentialId: toBase64(passkey.id),
      isResidentCredential: passkey.discoverable,
      rpId: passkey.rp_id,
      privateKey: passkey.private_key,
      userHandle: passkey.user_handle ? toBase64(passkey.user_handle) : undefined,
      signCount,
    };
    await this.session.send('WebAuthn.addCredential', { authenticatorId: this.authenticatorId, credential });
  }

  /** The passkey that a site has made on it. */
  async created(): Promise<NewPasskey | undefined> {
    const { authenticatorId } = this;
    const [made] = (await this.session.send('WebAuthn.getCredentials', { authenticatorId })).credentials;
    return (
      made && {
        id: toBase64url(made.credentialId),
        rp_id: made.rpId ?? '',
        user_handle: toBase64url(made.userHandle),
        private_key: made.privateKey,
        discoverable: made.isResidentCredential,
      }
    );
  }

  unplug(): void {
    this.session.post('WebAuthn.removeVirtualAuthenticator', { authenticatorId: this.authenticatorId });
  }
}
