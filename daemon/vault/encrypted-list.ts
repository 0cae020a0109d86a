import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { ConiferError } from '../contract/errors.ts';
import type { DamagedFile, DamageReporter } from '../store/damage.ts';
import { MirroredFile } from '../store/mirrored-file.ts';
import { syncPathSync } from '../util/durable.ts';
import type { KeyFile } from './key-file.ts';

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

const checksum = (keyId: string, data: string) =>
  createHash('sha256').update(keyId).update(data).digest('hex');

/** `data` is the IV, the tag and the ciphertext. The checksum shows damage without the key. */
const Envelope = z
  .object({ key_id: z.string(), data: z.string(), sha256: z.string() })
  .refine(({ key_id, data, sha256 }) => checksum(key_id, data) === sha256);

export interface VaultServices {
  vaultKey: KeyFile;
  damage: DamageReporter;
}

/** A list that is stored encrypted, and decrypted only for as long as it is used. */
export class EncryptedList<Item> {
  readonly file: MirroredFile<z.infer<typeof Envelope>>;

  constructor(
    private readonly path: string,
    private readonly item: z.ZodType<Item>,
    private readonly services: VaultServices,
  ) {
    this.file = new MirroredFile({ path, format: 1, schema: Envelope, damage: services.damage });
  }

  read(): Item[] {
    const envelope = this.file.read();
    if (!envelope) return [];
    const { vaultKey } = this.services;
    const key = vaultKey.find(envelope.key_id);
    if (!key) {
      throw new ConiferError(
        'vault-locked',
        `The vault and the passkeys are locked, since ${vaultKey.whyLocked}. Sign-ins and skills are not affected. Put the key back, or start empty with: conifer vault reset COMPUTER`,
      );
    }
    const data = Buffer.from(envelope.data, 'base64');
    const decipher = createDecipheriv(CIPHER, key.bytes, data.subarray(0, IV_BYTES));
    decipher.setAuthTag(data.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const plain = Buffer.concat([decipher.update(data.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
    return z.array(this.item).parse(JSON.parse(plain.toString()));
  }

  write(items: Item[]): void {
    const key = this.services.vaultKey.current();
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, key.bytes, iv);
    const ciphertext = Buffer.concat([cipher.update(JSON.stringify(items)), cipher.final()]);
    const data = Buffer.concat([iv, cipher.getAuthTag(), ciphertext]).toString('base64');
    this.file.write({ key_id: key.id, data, sha256: checksum(key.id, data) });
  }

  /** Changes nothing. */
  check(): DamagedFile | undefined {
    const { vaultKey } = this.services;
    const keyId = this.file.peek()?.key_id;
    if (!keyId || vaultKey.find(keyId)) return this.file.check();
    const outcome =
      'Sign-ins and skills are not affected. Put the key back, or start empty with: conifer vault reset COMPUTER';
    return { file: this.path, problem: `is locked, since ${vaultKey.whyLocked}`, outcome };
  }

  /** Why it can't be read, if it can't. */
  problem(): ConiferError | undefined {
    try {
      this.read();
      return undefined;
    } catch (error) {
      if (error instanceof ConiferError) return error;
      throw error;
    }
  }

  /** Renames files that can't be opened, since their key may yet turn up. Returns their new paths. */
  setAsideIfUnreadable(): string[] {
    if (!this.problem()) return [];
    const suffix = `.locked-${new Date().toISOString().replace(/[-:.]/g, '')}`;
    const paths = [this.path, `${this.path}.mirror`].filter((path) => existsSync(path));
    for (const path of paths) renameSync(path, path + suffix);
    syncPathSync(dirname(this.path));
    return paths.map((path) => path + suffix);
  }
}
