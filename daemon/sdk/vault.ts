import type { SetVaultEntry, VaultEntry, VaultReset, VaultSignIn } from '../contract/vault.ts';
import type { CallOptions } from './endpoint.ts';
import { ComputerPart } from './route-client.ts';

/**
 * A Computer's passwords, TOTP seeds and HTTP credentials. Values go in and never come out.
 *
 * @example
 * await computer.vault.set('git', { type: 'password', username: 'ada', value, origins: ['https://git.example'] });
 * const { status } = await computer.vault.signIn('git');
 */
export class Vault extends ComputerPart {
  async list(options?: CallOptions): Promise<VaultEntry[]> {
    return (await this.routes.call('vault.list', options)).entries;
  }

  set(name: string, entry: SetVaultEntry, options?: CallOptions): Promise<VaultEntry> {
    return this.routes.call('vault.set', { ...options, params: { name }, body: entry });
  }

  delete(name: string, options?: CallOptions): Promise<void> {
    return this.routes.call('vault.delete', { ...options, params: { name } });
  }

  /** Only the status `signed_in` means that it worked. */
  signIn(name: string, options?: CallOptions): Promise<VaultSignIn> {
    return this.routes.call('vault.signIn', { ...options, params: { name } });
  }

  /** After the key is lost. What can still be opened is left alone. */
  reset(options?: CallOptions): Promise<VaultReset> {
    return this.routes.call('vault.reset', options);
  }
}
