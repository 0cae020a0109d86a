import { Option } from 'commander';
import type { Schedule } from '../contract/runs.ts';
import { type BatchFlags, batchOf, withBatchOptions } from './batch.ts';
import { type Cli, computerCommands, table } from './cli.ts';
import { valuesOf } from './values.ts';

interface SetFlags extends BatchFlags {
  skill?: string;
  goal?: string;
  file?: string;
  timeZone?: string;
  missed?: 'run' | 'skip';
}

const nextOf = ({ next_at, time_zone: timeZone }: Schedule) =>
  next_at ? `${new Date(next_at).toLocaleString('sv', { timeZone })} ${timeZone}` : 'never';

export function addCommands(cli: Cli): void {
  const group = cli.program.command('schedule').description('start a skill, a batch or a goal at set times');
  const of = (computer: string) => cli.client().computer(computer).schedules;
  const command = computerCommands(group);

  withBatchOptions(command('set', 'make or replace a schedule'))
    .argument('<name>')
    .argument('<cron>', 'in quotes, such as "0 2 * * *"')
    .argument('[params...]', "the skill's values as NAME=VALUE")
    .option('--skill <name>', 'the skill to run')
    .option('--file <file>', 'run it for each row of this file, as it is now')
    .addOption(
      new Option('--goal <text>', 'a goal for the agent instead').conflicts(['skill', 'file', 'dryRun']),
    )
    .option('--time-zone <zone>', "such as Europe/Berlin (default: this machine's)")
    .addOption(
      new Option('--missed <what>', 'for a time that passed while the daemon was down').choices([
        'run',
        'skip',
      ]),
    )
    .action(async (computer: string, name: string, cron: string, pairs: string[], flags: SetFlags) => {
      const {
        skill = '',
        goal,
        file,
        missed,
        timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone,
      } = flags;
      if (!skill && !goal) throw new Error('Say what to run, with --skill or --goal.');
      if (pairs.length && (file || goal))
        throw new Error('NAME=VALUE is for a single run of a skill. Put quotes round the cron line.');
      const work = file
        ? { batch: batchOf(skill, file, flags) }
        : { run: goal ? { goal } : { skill, params: valuesOf(pairs), dry_run: flags.dryRun } };
      const schedule = await of(computer).set(name, { cron, time_zone: timeZone, missed, ...work });
      cli.print(schedule, `${name} next runs at ${nextOf(schedule)}.`);
    });

  command('list', 'list the schedules')
    .alias('ls')
    .action(async (computer: string) => {
      const schedules = await of(computer).list();
      const whatOf = ({ run, batch }: Schedule) =>
        run ? ('goal' in run ? run.goal.slice(0, 50) : run.skill) : `${batch?.skill}, batch`;
      const rows = schedules.map((each) => [each.name, each.cron, whatOf(each), nextOf(each)]);
      cli.print(schedules, rows.length ? table(['NAME', 'CRON', 'WHAT', 'NEXT'], rows) : 'No schedules.');
    });

  command('delete', 'delete a schedule')
    .alias('rm')
    .argument('<name>')
    .action(async (computer: string, name: string) => {
      await of(computer).delete(name);
      cli.print({ name, deleted: true }, `Deleted ${name}.`);
    });
}
