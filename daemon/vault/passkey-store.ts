import { join } from 'node:path';
import { z } from 'zod';
import { ConiferError } from '../contract/errors.ts';
import { Passkey } from '../contract/passkeys.ts';
import { EncryptedList, type VaultServices } from './encrypted-list.ts';

const MAX_PASSKEYS = 1000;
/** The signature counter is the seconds since then, which fits its 31 bits until 2093. */
const COUNTER_EPOCH = Date.UTC(2025, 0);

export const StoredPasskey = Passkey.extend({
  /** PKCS #8, in base64. */
  private_key: z.string(),
  /** Whether it can sign in without the site naming it first. */
  discoverable: z.boolean(),
  /** Whether the site asked for a security key rather than one that is built into the device. */
  roaming: z.boolean(),
});
export type StoredPasskey = z.infer<typeof StoredPasskey>;

/** Parsing drops what only the daemon may know. */
const describe = (passkey: StoredPasskey): Passkey => Passkey.parse(passkey);

/** A Computer's passkeys. */
export class PasskeyStore {
  readonly storage: EncryptedList<StoredPasskey>;
  private counter = 0;

  constructor(
    dir: string,
    private readonly services: VaultServices,
  ) {
    this.storage = new EncryptedList(join(dir, 'passkeys.json'), StoredPasskey, services);
  }

  list(): Passkey[] {
    return this.storage.read().map(describe);
  }

  /** Those of one site, the one last used or made first. */
  forSite(rpId: string): StoredPasskey[] {
    const lastUse = (passkey: Passkey) => passkey.last_used_at ?? passkey.created_at;
    return this.storage
      .read()
      .filter(({ rp_id }) => rp_id === rpId)
      .sort((a, b) => lastUse(b).localeCompare(lastUse(a)));
  }

  /** Throws if a new passkey could not be stored. */
  assertWritable(): void {
    if (this.storage.read().length >= MAX_PASSKEYS)
      throw new ConiferError('invalid-field', `A Computer keeps ${MAX_PASSKEYS} passkeys. Delete one first.`);
    this.services.vaultKey.current();
  }

  /** An older passkey of the same account stays: the site may never receive the new one. */
  add(passkey: StoredPasskey): Passkey {
    this.storage.write([...this.storage.read(), passkey]);
    return describe(passkey);
  }

  delete(id: string): void {
    const all = this.storage.read();
    if (!all.some((passkey) => passkey.id === id))
      throw new ConiferError('passkey-not-found', 'The Computer has no passkey with that id. List them.');
    this.storage.write(all.filter((passkey) => passkey.id !== id));
  }

  noteUse(id: string): void {
    const last_used_at = new Date().toISOString();
    this.storage.write(
      this.storage.read().map((each) => (each.id === id ? { ...each, last_used_at } : each)),
    );
  }

  /** `change` gives the fields that are new, for each of a site's passkeys. */
  update(rpId: string, change: (passkey: Passkey) => Partial<Passkey>): void {
    const before = this.storage.read();
    const after = before.map((each) => (each.rp_id === rpId ? { ...each, ...change(each) } : each));
    if (JSON.stringify(after) !== JSON.stringify(before)) this.storage.write(after);
  }

  /**
   * Sites refuse a passkey whose counter has not risen. One that follows the clock still rises after a kill,
   * a restored backup or an import.
   */
  nextCounter(): number {
    this.counter = Math.max(this.counter + 1, Math.floor((Date.now() - COUNTER_EPOCH) / 1000));
    return this.counter;
  }
}
