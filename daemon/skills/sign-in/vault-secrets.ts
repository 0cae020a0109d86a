import { SessionSecrets } from '../../access/secrets.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { Vault } from '../../vault/vault.ts';

/** The vault as one private window uses it. What it has typed is masked in all that leaves that window. */
export class VaultSecrets {
  private readonly typed = new SessionSecrets();

  constructor(readonly vault: Vault) {}

  reveal(name: string, origin: string, field?: { password: boolean }): string {
    if (this.vault.describe(name).type === 'password' && !field?.password)
      throw new ConiferError('forbidden', `The secret ${name} is a password, and that is no password field.`);
    const text = this.vault.reveal(name, origin);
    this.typed.conceal(text);
    return text;
  }

  readonly redact = (text: string): string => this.typed.redact(text);
}
