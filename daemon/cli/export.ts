import { createWriteStream, existsSync } from 'node:fs';
import { open, readFile, rename, rm } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { ConiferError, messageOf } from '../contract/errors.ts';
import { type Cli, COMPUTER_ARGUMENT } from './cli.ts';

interface PassphraseFlags {
  passphraseFile?: string;
}

const PASSPHRASE_OPTION = [
  '--passphrase-file <file>',
  'read the passphrase from here (default: $CONIFER_PASSPHRASE, or ask)',
] as const;

/** The file is in the age format. It is encrypted here, so the passphrase never reaches the daemon. */
export function addExportCommands(cli: Cli, computer: Command): void {
  computer
    .command('export')
    .description('write its sign-ins and skills to one encrypted file; it must have no sessions')
    .argument(...COMPUTER_ARGUMENT)
    .argument('[file]', 'a new file (default: COMPUTER.conifer)')
    .option(...PASSPHRASE_OPTION)
    .action(async (name: string, given: string | undefined, flags: PassphraseFlags) => {
      const file = given ?? `${name}.conifer`;
      assertNew(file);
      await cli.progress(
        `Exporting ${name}`,
        save(cli, name, file, await passphraseOf(flags, { confirm: true })),
      );
      cli.print(
        { name, file },
        `Wrote ${file}. Whoever has it and its passphrase has the sign-ins of ${name}.`,
      );
    });

  computer
    .command('import')
    .description('make a stopped Computer from an export')
    .argument('<file>', 'what `conifer computer export` wrote')
    .argument('[name]', 'its name (default: the one that it had)')
    .option(...PASSPHRASE_OPTION)
    .action(async (file: string, name: string | undefined, flags: PassphraseFlags) => {
      const sealed = (await open(file)).createReadStream();
      const plain = unseal(sealed, file, await passphraseOf(flags, { confirm: false }));
      const info = await cli.progress('Importing', cli.client().computers.import(plain, { name }));
      cli.print(info, `Imported ${info.name}. Next: conifer computer start ${info.name}`);
    });
}

function assertNew(file: string): void {
  if (existsSync(file)) throw new Error(`${file} exists. Name a new file.`);
}

async function save(cli: Cli, name: string, file: string, passphrase: string): Promise<void> {
  const { Encrypter } = await import('age-encryption');
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  const plain = Readable.from(await cli.client().computer(name).export());
  const partial = `${file}.${process.pid}.partial`;
  try {
    await pipeline(
      await encrypter.encrypt(Readable.toWeb(plain)),
      createWriteStream(partial, { mode: 0o600, flush: true }),
    );
    assertNew(file);
    // Not a link, which could replace nothing: the file systems of USB sticks have none.
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}

async function* unseal(sealed: Readable, file: string, passphrase: string): AsyncGenerator<Uint8Array> {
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

/** Never a flag: other users of the host can read a command line. */
async function passphraseOf(
  { passphraseFile }: PassphraseFlags,
  { confirm }: { confirm: boolean },
): Promise<string> {
  const given = passphraseFile
    ? new TextDecoder().decode(await readFile(passphraseFile)).replace(/[\r\n]+$/, '')
    : process.env.CONIFER_PASSPHRASE;
  if (given) return given;
  if (passphraseFile || !process.stdin.isTTY) {
    throw new Error('No passphrase was given. Set CONIFER_PASSPHRASE, or put one in --passphrase-file.');
  }
  const { default: password } = await import('@inquirer/password');
  const ask = (message: string) => password({ message, validate: Boolean }, { output: process.stderr });
  const typed = await ask('Passphrase:');
  if (confirm && typed !== (await ask('Once more:'))) throw new Error('The two differ. Try again.');
  return typed;
}
