import type { Command } from 'commander';
import type { ChangePolicy } from '../contract/changes.ts';
import { withScheme } from '../contract/web-address.ts';
import { type Cli, COMPUTER_ARGUMENT, repeated, SESSION_ARGUMENT, splitSession, table } from './cli.ts';

export interface LimitFlags {
  allowSite?: string[];
  changes?: string[];
}

interface CreateFlags extends LimitFlags {
  label?: string;
  shellOnly?: boolean;
  blind?: boolean;
  cookieAccess?: boolean;
  durable?: boolean;
}

export const withLimits = (command: Command): Command =>
  command
    .option('--allow-site <site>', 'open only this site; may be repeated', repeated)
    .option(
      '--changes <[site=]mode>',
      'allow, ask or refuse requests that may change a site; may be repeated',
      repeated,
    );

/** The daemon checks the sites and modes. */
export function limitsOf({ allowSite, changes }: LimitFlags) {
  const bySite = changes?.map((flag) => (flag.includes('=') ? flag : `*=${flag}`).split('='));
  return { allowed_sites: allowSite, changes: bySite && (Object.fromEntries(bySite) as ChangePolicy) };
}

export function addCommands(cli: Cli): void {
  const session = cli.program.command('session').description('create, list and destroy sessions');

  withLimits(session.command('create'))
    .description('create a session and print its name; --json also gives its ps_ token')
    .argument('<session>', 'COMPUTER/SESSION, or COMPUTER alone for a picked name')
    .argument('[url]', 'its first page')
    .option('--label <text>', 'free text for people')
    .option('--shell-only', 'no window')
    .option('--blind', 'a window that only a person uses')
    .option('--cookie-access', 'let CDP clients export and clear the whole cookie jar')
    .option('--durable', 'bring it back after a restart of the daemon')
    .action(async (reference: string, url: string | undefined, flags: CreateFlags) => {
      const [computer, name] = reference.includes('/') ? splitSession(reference) : [reference];
      const creating = cli
        .client()
        .computer(computer)
        .sessions.create({
          name,
          url: url && withScheme(url),
          label: flags.label,
          browser: !flags.shellOnly,
          blind: flags.blind,
          cookie_access: flags.cookieAccess,
          durable: flags.durable,
          ...limitsOf(flags),
        });
      const { info } = await cli.progress('Opening', creating);
      cli.print(info, `${computer}/${info.name}`);
    });

  session
    .command('list')
    .alias('ls')
    .description("list a Computer's sessions")
    .argument(...COMPUTER_ARGUMENT)
    .action(async (computer: string) => {
      const sessions = await cli.client().computer(computer).sessions.list();
      const rows = sessions.map(({ name, kind, last_active_at, label }) => [
        name,
        kind,
        last_active_at,
        label,
      ]);
      const none = `No sessions. Make one: conifer session create ${computer}`;
      cli.print(sessions, rows.length ? table(['NAME', 'KIND', 'LAST ACTIVE', 'LABEL'], rows) : none);
    });

  session
    .command('destroy')
    .aliases(['delete', 'rm'])
    .description('end a session; a new one of its name gets its files back')
    .argument(...SESSION_ARGUMENT)
    .option('--clean', 'also remove its files and agent history')
    .action(async (reference: string, { clean }: { clean?: boolean }) => {
      await cli.session(reference).destroy({ clean });
      cli.print({ name: reference, destroyed: true }, `Destroyed ${reference}.`);
    });

  session
    .command('reopen')
    .description('create an ended session again, with its files, kind, label and limits')
    .argument(...SESSION_ARGUMENT)
    .action(async (reference: string) => {
      const [computer, name] = splitSession(reference);
      const { info } = await cli.progress('Opening', cli.client().computer(computer).sessions.reopen(name));
      cli.print(info, reference);
    });

  session
    .command('discard')
    .description("remove an ended session's files and agent history")
    .argument(...SESSION_ARGUMENT)
    .action(async (reference: string) => {
      const [computer, name] = splitSession(reference);
      await cli.client().computer(computer).sessions.discard(name);
      cli.print({ name: reference, discarded: true }, `Discarded ${reference}.`);
    });

  session
    .command('token')
    .description('print a new ps_ token, good for this session alone')
    .argument(...SESSION_ARGUMENT)
    .action(async (reference: string) => {
      const token = await cli.session(reference).createToken();
      cli.print({ token }, token);
    });
}
