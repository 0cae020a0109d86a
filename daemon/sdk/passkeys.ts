import type { Passkey, PasskeyCeremony, PasskeyIntended, PasskeyIntent } from '../contract/passkeys.ts';
import type { CallOptions } from './endpoint.ts';
import { ComputerPart, SessionPart } from './route-client.ts';

export class Passkeys extends ComputerPart {
  async list(options?: CallOptions): Promise<Passkey[]> {
    return (await this.routes.call('passkeys.list', options)).credentials;
  }

  delete(id: string, options?: CallOptions): Promise<void> {
    return this.routes.call('passkeys.delete', { ...options, params: { id } });
  }

  /** Sites' requests to create a passkey, which wait for `approve` or `deny`. */
  async ceremonies(options?: CallOptions): Promise<PasskeyCeremony[]> {
    return (await this.routes.call('passkeys.ceremonies', options)).ceremonies;
  }

  /** Resolves with the passkey, once it is on disk. */
  async approve(id: string, options?: CallOptions): Promise<Passkey | undefined> {
    const input = { ...options, params: { id }, body: { decision: 'approve' as const } };
    return (await this.routes.call('passkeys.decide', input)).credential;
  }

  async deny(id: string, options?: CallOptions): Promise<void> {
    await this.routes.call('passkeys.decide', { ...options, params: { id }, body: { decision: 'deny' } });
  }
}

export class SessionPasskeys extends SessionPart {
  async ceremonies(options?: CallOptions): Promise<PasskeyCeremony[]> {
    return (await this.routes.call('passkeys.sessionCeremonies', options)).ceremonies;
  }

  async deny(id: string, options?: CallOptions): Promise<void> {
    await this.routes.call('passkeys.sessionDecide', {
      ...options,
      params: { id },
      body: { decision: 'deny' },
    });
  }

  /** Chooses the account, and takes up a site's offer to sign in. An operator's intent also approves one new passkey. */
  intend(intent: PasskeyIntent, options?: CallOptions): Promise<PasskeyIntended> {
    return this.routes.call('passkeys.intend', { ...options, body: intent });
  }
}
