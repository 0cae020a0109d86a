import { type Cli, COMPUTER_ARGUMENT, table, wholeNumber } from './cli.ts';
import { addSettingsCommand } from './computer-settings.ts';
import { addExportCommands } from './export.ts';

const transitions = [
  ['start', 'Starting', 'start a Computer; --json also gives a new ct_ token'],
  ['stop', 'Stopping', 'end its sessions and remove their files; sign-ins, skills and artifacts stay'],
  ['pause', 'Pausing', 'freeze its processes; its sessions stay'],
  ['resume', 'Resuming', 'thaw a paused Computer'],
] as const;

export function addCommands(cli: Cli): void {
  const computer = cli.program
    .command('computer')
    .description('create, start, stop, list and delete Computers');

  computer
    .command('create')
    .description('create a Computer and start it; --json also gives its ct_ token')
    .argument('[name]', '1 to 64 of A-Z a-z 0-9 - _ (default: a picked one)')
    .option('--ephemeral', 'keep nothing past a stop')
    .option('--idle-timeout <seconds>', 'stop after this long without work', wholeNumber)
    .action(async (name: string | undefined, flags: { ephemeral?: boolean; idleTimeout?: number }) => {
      const request = { name, persistent: !flags.ephemeral, idle_timeout_seconds: flags.idleTimeout };
      const { info } = await cli.progress('Starting', cli.client().computers.create(request));
      cli.print(info, `${info.name} is running. Next: conifer session create ${info.name}`);
    });

  computer
    .command('list')
    .alias('ls')
    .description('list Computers')
    .action(async () => {
      const computers = await cli.client().computers.list();
      const rows = computers.map(({ name, state, persistent, sessions, id }) => [
        name,
        state,
        persistent ? 'persistent' : 'ephemeral',
        String(sessions),
        id,
      ]);
      const none = 'No Computers yet. Make one: conifer computer create work';
      cli.print(computers, rows.length ? table(['NAME', 'STATE', 'KIND', 'SESSIONS', 'ID'], rows) : none);
    });

  for (const [verb, doing, description] of transitions) {
    computer
      .command(verb)
      .description(description)
      .argument(...COMPUTER_ARGUMENT)
      .action(async (name: string) => {
        const info = await cli.progress(`${doing} ${name}`, cli.client().computer(name)[verb]());
        cli.print(info, `${info.name} is ${info.state}.`);
      });
  }

  addSettingsCommand(cli, computer);
  addExportCommands(cli, computer);

  computer
    .command('delete')
    .alias('rm')
    .description('delete a Computer for good, with its sign-ins, skills and artifacts')
    .argument(...COMPUTER_ARGUMENT)
    .action(async (name: string) => {
      await cli.progress(`Deleting ${name}`, cli.client().computer(name).delete());
      cli.print({ name, deleted: true }, `Deleted ${name}.`);
    });
}
