// An export's file is in the age format. It is encrypted here, so the passphrase never reaches the daemon.
import { createWriteStream, existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { ComputerHandle } from '../sdk/index.ts';
import { moveDurably } from '../util/durable.ts';

export function assertNew(file: string): void {
  if (existsSync(file)) throw new Error(`${file} exists. Name a new file.`);
}

export async function seal(computer: ComputerHandle, file: string, passphrase: string): Promise<void> {
  const { Encrypter } = await import('age-encryption');
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  const plain = Readable.from(await computer.export());
  const partial = `${file}.${process.pid}.partial`;
  try {
    await pipeline(
      await encrypter.encrypt(Readable.toWeb(plain)),
      createWriteStream(partial, { mode: 0o600 }),
    );
    assertNew(file);
    // Not a link, which could replace nothing: the file systems of USB sticks have none.
    await moveDurably(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}

export async function* unseal(
  sealed: Readable,
  file: string,
  passphrase: string,
): AsyncGenerator<Uint8Array> {
  const { Decrypter } = await import('age-encryption');
  const decrypter = new Decrypter();
  decrypter.addPassphrase(passphrase);
  try {
    yield* await decrypter.decrypt(Readable.toWeb(sealed));
  } catch (error) {
    const cause = messageOf(error).includes('no identity matched')
      ? 'the passphrase is wrong'
      : `it is damaged, or is no export (${messageOf(error)})`;
    throw new ConiferError('invalid-export', `Can't open ${file}: ${cause}. Nothing was imported.`);
  }
}
