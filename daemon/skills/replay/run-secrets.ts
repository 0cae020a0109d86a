import { randomUUID } from 'node:crypto';
import { placeholder, SessionSecrets } from '../../access/secrets.ts';
import type { Secrets } from '../../contract/agent.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { ParamValue, Plan } from '../../contract/skill-steps.ts';
import type { RunOptions } from '../../page/hooks.ts';
import { type Lookup, render } from '../format/template.ts';
import { SHORTEST_SEARCHED } from '../recording/redact.ts';
import type { VaultSecrets } from '../sign-in/vault-secrets.ts';
import { Stop } from './stop.ts';

/** The secrets of one run: given with it, or else the session's of the same name, or else the vault's. */
export class RunSecrets {
  /** A parameter's value can't guess it, and so can't pass for a secret's placeholder. */
  private readonly mark = randomUUID();
  private readonly hidden = new SessionSecrets();

  /** Only optional steps use these, so the run may do without them. */
  private readonly lacking = new Set<string>();
  /** The vault's entry for each secret that comes from there. */
  readonly fromVault = new Map<string, string>();

  /** An operator may use the session's secrets and the vault's by name. Others get only the entries that the skill names. */
  constructor(
    private readonly declared: Plan['secrets'],
    private readonly given: Record<string, ParamValue>,
    private readonly session: SessionSecrets,
    private readonly vault: VaultSecrets,
    { operator, optional }: { operator: boolean; optional: string[] },
  ) {
    const lent = operator ? session.list().map(({ name }) => name) : [];
    const missing: string[] = [];
    for (const [name, secret] of Object.entries(declared)) {
      if (Object.hasOwn(given, name) || lent.includes(name)) continue;
      const byName = operator && vault.vault.listIfUnlocked().some((entry) => entry.name === name);
      if (secret.vault) this.fromVault.set(name, vault.vault.describe(secret.vault).name);
      else if (byName) this.fromVault.set(name, name);
      else if (optional.includes(name)) this.lacking.add(name);
      else missing.push(name);
    }
    if (missing.length)
      throw new ConiferError(
        'invalid-field',
        `The skill needs the secret ${missing.join(' and ')}. Pass it in "secrets".`,
      );
    for (const name of Object.keys(declared)) {
      const value = Object.hasOwn(given, name) ? String(given[name]) : '';
      if (value.trim().length >= SHORTEST_SEARCHED) this.hidden.conceal(value);
    }
  }

  /** The text to enter, with a stand-in for each secret that `reveal` fills once the frame is known. */
  entry(template: string, lookup: Lookup): string {
    return render(template, (use) =>
      Object.hasOwn(this.declared, use.name) ? `<${this.mark} ${use.name}>` : lookup(use),
    );
  }

  readonly reveal: NonNullable<RunOptions['reveal']> = (text, origin, field) =>
    text.replace(new RegExp(`<${this.mark} (\\w+)>`, 'g'), (_, name: string) => {
      const origins = this.declared[name]?.origins?.map((url) => new URL(url).origin);
      if (origins && !origins.includes(origin))
        throw new Stop(
          'secret_refused',
          `The secret ${name} is for ${origins.join(', ')} only, not for ${origin}.`,
        );
      if (this.lacking.has(name))
        throw new Stop('signed_out', `The page asks for the secret ${name}, and the run was given none.`);
      const entry = this.fromVault.get(name);
      if (entry) return this.vault.reveal(entry, origin, field);
      return Object.hasOwn(this.given, name)
        ? String(this.given[name])
        : this.session.reveal(placeholder(name), origin);
    });

  forAgent(): Secrets {
    const names = Object.keys(this.declared).filter(
      (name) => Object.hasOwn(this.given, name) && this.given[name] !== '',
    );
    return Object.fromEntries(
      names.map((name) => [name, { value: String(this.given[name]), origins: this.declared[name]?.origins }]),
    );
  }

  readonly redact = (text: string): string =>
    this.vault.redact(this.hidden.redact(this.session.redact(text)));
}
