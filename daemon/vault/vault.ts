import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { ConiferError } from '../contract/errors.ts';
import { MAX_VAULT_ENTRIES, type SetVaultEntry, VaultEntry } from '../contract/vault.ts';
import { EncryptedList, type VaultServices } from './encrypted-list.ts';
import { parseSeed } from './totp.ts';

export const StoredEntry = VaultEntry.extend({ value: z.string() });
export type StoredEntry = z.infer<typeof StoredEntry>;

const withoutValue = ({ value: _, ...entry }: StoredEntry): VaultEntry => entry;

/** A Computer's passwords, TOTP seeds and HTTP credentials. A value is given only to its own origins. */
export class Vault {
  readonly storage: EncryptedList<StoredEntry>;
  /** By entry, when the period of the code that was last typed ends. */
  private readonly codeSpentUntil = new Map<string, number>();

  constructor(dir: string, services: VaultServices) {
    this.storage = new EncryptedList(join(dir, 'entries.json'), StoredEntry, services);
  }

  list(): VaultEntry[] {
    return this.storage.read().map(withoutValue);
  }

  describe(name: string): VaultEntry {
    return withoutValue(this.get(name));
  }

  /** For what only offers the vault, and must go on without it when it is locked. */
  listIfUnlocked(): VaultEntry[] {
    return this.storage.problem() ? [] : this.list();
  }

  /** The seeds that may belong to a password's account, for a page of `origin`. */
  seedsFor({ username }: VaultEntry, origin: string): VaultEntry[] {
    const seeds = this.list().filter(({ type, origins }) => type === 'totp' && origins.includes(origin));
    const named = seeds.filter((seed) => seed.username === username);
    return named.length ? named : seeds.filter((seed) => seed.username === undefined);
  }

  /** Replaces an entry whole. Its origins can't be changed without its value, or that could be sent anywhere. */
  set(name: string, request: SetVaultEntry): VaultEntry {
    if (request.type === 'totp') parseSeed(request.value);
    const origins = [...new Set(request.origins.map((url) => new URL(url).origin))];
    const others = this.storage.read().filter((entry) => entry.name !== name);
    if (others.length >= MAX_VAULT_ENTRIES)
      throw new ConiferError(
        'invalid-field',
        `A vault holds ${MAX_VAULT_ENTRIES} entries. Delete one first.`,
      );
    const rival = request.type === 'http' && others.find((other) => answers(other, origins));
    if (rival) {
      const message = `${rival.name} already answers the HTTP challenges of that origin. Replace or delete it.`;
      throw new ConiferError('invalid-field', message);
    }
    const entry = { name, ...request, origins, updated_at: new Date().toISOString() };
    this.storage.write([...others, entry].sort((a, b) => a.name.localeCompare(b.name)));
    return withoutValue(entry);
  }

  delete(name: string): void {
    this.get(name);
    this.storage.write(this.storage.read().filter((entry) => entry.name !== name));
  }

  /** The password or the current code, to be typed into a field of a page of `origin`. */
  reveal(name: string, origin: string): string {
    const { type, origins, value } = this.get(name);
    if (type === 'http')
      throw new ConiferError('forbidden', `${name} answers HTTP challenges by itself, and is never typed.`);
    if (!origins.includes(origin))
      throw new ConiferError(
        'forbidden',
        `The secret ${name} is for ${origins.join(', ')} only, not for ${origin}.`,
      );
    if (type === 'password') return value;
    const generator = parseSeed(value);
    const timestamp = Date.now();
    this.codeSpentUntil.set(name, timestamp + generator.remaining({ timestamp }));
    return generator.generate({ timestamp });
  }

  /** Sites accept a code once, so a second sign-in within its period must wait for the next. */
  async untilCodesAreFresh(names: string[], signal: AbortSignal): Promise<void> {
    const waitMs = () => Math.max(0, ...names.map((name) => this.codeSpentUntil.get(name) ?? 0)) - Date.now();
    while (waitMs() > 0) await delay(waitMs(), undefined, { signal });
  }

  httpCredentials(origin: string): { username: string; password: string } | undefined {
    const entry = this.storage.read().find((other) => answers(other, [origin]));
    return entry && { username: entry.username ?? '', password: entry.value };
  }

  private get(name: string): StoredEntry {
    const entry = this.storage.read().find((other) => other.name === name);
    if (entry) return entry;
    throw new ConiferError('secret-not-found', `The vault has no entry ${name}. List those that it has.`);
  }
}

function answers({ type, origins }: VaultEntry, challengers: string[]): boolean {
  return type === 'http' && origins.some((origin) => challengers.includes(origin));
}
