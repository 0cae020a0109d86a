import { createReadStream, openSync, readFileSync } from 'node:fs';
import type { Command } from 'commander';
import type { ComputerHandle } from '../sdk/index.ts';
import { type Cli, COMPUTER_ARGUMENT } from './cli.ts';

interface PassphraseFlags {
  passphraseFile?: string;
}

const PASSPHRASE_OPTION = [
  '--passphrase-file <file>',
  'read the passphrase from here (default: $CONIFER_PASSPHRASE, or ask)',
] as const;

export function addExportCommands(cli: Cli, computer: Command): void {
  computer
    .command('export')
    .description('write all of it to one encrypted file; it must have no sessions')
    .argument(...COMPUTER_ARGUMENT)
    .argument('[file]', 'a new file (default: COMPUTER.conifer)')
    .option(...PASSPHRASE_OPTION)
    .action(async (name: string, given: string | undefined, flags: PassphraseFlags) => {
      const { assertNew, seal } = await import('./sealed-file.ts');
      const file = given ?? `${name}.conifer`;
      assertNew(file);
      await cli.progress(
        `Exporting ${name}`,
        seal(cli.client().computer(name), file, await passphraseOf(flags, { confirm: true })),
      );
      cli.print(
        { name, file },
        `Wrote ${file}, with ${await holdingsOf(cli.client().computer(name))}. Whoever has it and its passphrase has the sign-ins and passwords of ${name}.`,
      );
    });

  computer
    .command('import')
    .description('make a stopped Computer from an export')
    .argument('<file>', 'what `conifer computer export` wrote')
    .argument('[name]', 'its name (default: the one that it had)')
    .option(...PASSPHRASE_OPTION)
    .action(async (file: string, name: string | undefined, flags: PassphraseFlags) => {
      const { unseal } = await import('./sealed-file.ts');
      const sealed = createReadStream(file, { fd: openSync(file, 'r') });
      const plain = unseal(sealed, file, await passphraseOf(flags, { confirm: false }));
      const info = await cli.progress('Importing', cli.client().computers.import(plain, { name }));
      const imported = cli.client().computer(info.name);
      const held = (await imported.runs.attention()).some(({ title }) => title.endsWith('paused'))
        ? ' Its batches and schedules are paused until you resume them.'
        : '';
      cli.print(
        info,
        `Imported ${info.name}, with ${await holdingsOf(imported)}.${held} Next: conifer computer start ${info.name}`,
      );
    });
}

async function holdingsOf(computer: ComputerHandle): Promise<string> {
  const lists = {
    skills: computer.skills.list(),
    'vault entries': computer.vault.list(),
    schedules: computer.schedules.list(),
    webhooks: computer.webhooks.list(),
    artifacts: computer.artifacts.list(),
  };
  const counts = await Promise.all(
    Object.entries(lists).map(async ([what, list]) => `${what} (${(await list).length})`),
  );
  return `its sign-ins, passkeys, settings and runs, and its ${counts.join(', ')}`;
}

/** Never a flag: other users of the host can read a command line. */
async function passphraseOf(
  { passphraseFile }: PassphraseFlags,
  { confirm }: { confirm: boolean },
): Promise<string> {
  const written = passphraseFile
    ? new TextDecoder().decode(readFileSync(passphraseFile))
    : process.env.CONIFER_PASSPHRASE;
  const given = written?.replace(/[\r\n]+$/, '');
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
