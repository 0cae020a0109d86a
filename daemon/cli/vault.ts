import { readFileSync } from 'node:fs';
import { Option } from 'commander';
import type { SetVaultEntry } from '../contract/vault.ts';
import { type Cli, computerCommands, printable, repeated, table } from './cli.ts';

const NAME_ARGUMENT = ['<name>', "the entry's name: letters, digits and _"] as const;

type SetFlags = Pick<SetVaultEntry, 'type' | 'username'> & { origin: string[]; page?: string };

export function addCommands(cli: Cli): void {
  const vault = cli.program
    .command('vault')
    .description('store passwords, TOTP seeds and HTTP credentials, and sign in with them');
  const command = computerCommands(vault);
  const of = (computer: string) => cli.client().computer(computer).vault;

  command('set', 'store or replace an entry; its value is asked for, or read from standard input')
    .argument(...NAME_ARGUMENT)
    .addOption(
      new Option('--type <type>', 'what the value is')
        .choices(['password', 'totp', 'http'])
        .default('password'),
    )
    .requiredOption('--origin <url>', 'a site that may be given the value; repeat it for more', repeated)
    .option('--username <name>', 'the account')
    .option('--page <url>', "a password's sign-in page (default: the first origin)")
    .action(async (computer: string, name: string, { type, origin, username, page }: SetFlags) => {
      const entry = {
        type,
        origins: origin,
        username,
        url: page,
        value: await readValue(type === 'totp' ? 'Seed:' : 'Password:'),
      };
      const stored = await of(computer).set(name, entry as SetVaultEntry);
      cli.print(stored, `Stored ${name}, for ${stored.origins.join(', ')}.`);
    });

  command('list', 'list the entries, without their values')
    .alias('ls')
    .action(async (computer: string) => {
      const entries = await of(computer).list();
      const rows = entries.map(({ name, type, username = '', origins }) => [
        name,
        type,
        username,
        origins.join(' '),
      ]);
      cli.print(
        entries,
        rows.length ? table(['NAME', 'TYPE', 'USERNAME', 'ORIGINS'], rows) : 'The vault is empty.',
      );
    });

  command('sign-in', "sign in with a password, and with its account's TOTP seed if the site asks for a code")
    .argument(...NAME_ARGUMENT)
    .action(async (computer: string, name: string) => {
      const result = await cli.progress('Signing in', of(computer).signIn(name));
      cli.print(result, printable(result.message));
      if (result.status !== 'signed_in') process.exitCode = 1;
    });

  command('delete', 'delete an entry')
    .alias('rm')
    .argument(...NAME_ARGUMENT)
    .action(async (computer: string, name: string) => {
      await of(computer).delete(name);
      cli.print({ name, deleted: true }, `Deleted ${name}.`);
    });

  command('reset', 'after the key is lost: set the locked vault and passkeys aside, and start empty').action(
    async (computer: string) => {
      const result = await of(computer).reset();
      const lines = result.set_aside.map((path) => `Kept ${path}`);
      cli.print(result, lines.join('\n') || 'Nothing is locked, so nothing was changed.');
    },
  );
}

/** Never a flag: other users of the host can read a command line. */
async function readValue(message: string): Promise<string> {
  if (!process.stdin.isTTY) return new TextDecoder().decode(readFileSync(0)).replace(/[\r\n]+$/, '');
  const { default: password } = await import('@inquirer/password');
  return password({ message, validate: Boolean }, { output: process.stderr });
}
