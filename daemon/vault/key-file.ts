import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';
import { SERVICE_HOME, SERVICE_VAULT_KEY } from '../contract/home.ts';
import { writeDurablySync } from '../util/durable.ts';

export interface Key {
  /** Stored beside what the key encrypted, so that a wrong key can be told from damage. */
  id: string;
  bytes: Buffer;
}

/**
 * The keys of all vaults, one a line in hex. The first encrypts, and any may decrypt. The file is read at
 * each use, so one that is put back works without a restart.
 */
export class KeyFile {
  readonly path: string;

  constructor(
    private readonly home: string,
    configured: string | undefined,
  ) {
    const settings = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
    const usual = home === SERVICE_HOME ? SERVICE_VAULT_KEY : join(settings, 'conifer', 'vault.key');
    this.path = resolve(configured ?? usual);
  }

  find(id: string): Key | undefined {
    return this.read()?.find((key) => key.id === id);
  }

  /** The key to encrypt with. The file is made if there is none. */
  current(): Key {
    if (this.path.startsWith(resolve(this.home) + sep))
      throw this.unusable('is inside the home, so a copy of the home would hold it too');
    const [key] = this.read() ?? this.create();
    if (key) return key;
    throw this.unusable('holds no key (a line of 64 hex digits)');
  }

  /** Says why nothing that was encrypted before can be opened. */
  get whyLocked(): string {
    return `${this.path} ${this.read() ? 'does not hold its key' : 'is missing'}`;
  }

  private read(): Key[] | undefined {
    try {
      const text = new TextDecoder().decode(readFileSync(this.path));
      return [...text.matchAll(/^\s*([\da-f]{64})\s*$/gim)].map(([, hex = '']) =>
        keyOf(Buffer.from(hex, 'hex')),
      );
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      throw this.unusable(`can't be read (${messageOf(error)})`);
    }
  }

  private create(): Key[] {
    const bytes = randomBytes(32);
    try {
      writeDurablySync(this.path, `${bytes.toString('hex')}\n`);
    } catch (error) {
      throw this.unusable(`is missing, and can't be made (${messageOf(error)})`);
    }
    return [keyOf(bytes)];
  }

  private unusable(problem: string): ConiferError {
    const remedy =
      this.path === SERVICE_VAULT_KEY
        ? 'Put it back, or make a new one with: sudo conifer service install'
        : 'Fix that, or name another file in vault_key_file.';
    return new ConiferError('vault-locked', `The vault's key file ${this.path} ${problem}. ${remedy}`);
  }
}

function keyOf(bytes: Buffer): Key {
  return { id: createHash('sha256').update(bytes).digest('hex').slice(0, 16), bytes };
}
