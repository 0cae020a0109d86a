import { type Command, Option } from 'commander';
import type { Schedule } from '../contract/runs.ts';
import { follow } from './batch.ts';
import { type BatchFlags, batchOf, ROWS_HELP, withBatchOptions } from './batch-options.ts';
import { type Cli, computerCommands, table } from './cli.ts';
import { valuesOf } from './values.ts';

interface SetFlags extends BatchFlags {
  skill?: string;
  goal?: string;
  file?: string;
  when?: string;
  timeZone?: string;
  missed?: 'run' | 'skip';
}

const WHEN_HELP = 'in quotes: words such as "weekdays at 7:30", or a cron line such as "0 2 * * *"';

const nextOf = ({ next_at, paused, time_zone: timeZone }: Schedule) =>
  next_at
    ? `${new Date(next_at).toLocaleString('sv', { timeZone })} ${timeZone}`
    : paused
      ? 'paused'
      : 'never';

const withWorkOptions = (command: Command) =>
  withBatchOptions(command)
    .option('--skill <name>', 'the skill to run')
    .option('--file <rows>', `run it for each row of ${ROWS_HELP}, which are read anew each time`)
    .addOption(
      new Option('--goal <text>', 'a goal for the agent instead').conflicts(['skill', 'file', 'dryRun']),
    )
    .option('--time-zone <zone>', "such as Europe/Berlin (default: this machine's)")
    .addOption(
      new Option('--missed <what>', 'for a time that passed while the daemon was down').choices([
        'run',
        'skip',
      ]),
    );

export function addCommands(cli: Cli): void {
  const group = cli.program.command('schedule').description('start a skill, a batch or a goal at set times');
  const of = (computer: string) => cli.client().computer(computer).schedules;
  const command = computerCommands(group);
  const show = (schedule: Schedule, file?: string) => {
    const { name, paused, in_words, batch } = schedule;
    cli.print(
      schedule,
      paused ? `${name} is paused.` : `${name} next runs at ${nextOf(schedule)}. ${in_words}.`,
    );
    if (file && !batch?.source)
      cli.note(
        'Its rows are stored as they are now. To have the file read anew each time, give --file host:PATH or artifact:NAME.',
      );
  };

  withWorkOptions(command('set', 'make or replace a schedule'))
    .argument('<name>')
    .argument('<cron>', WHEN_HELP)
    .argument('[params...]', "the skill's values as NAME=VALUE")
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
        throw new Error('NAME=VALUE is for a single run of a skill. Put quotes round the time.');
      const work = file
        ? { batch: { skill, ...(await batchOf(cli.client().computer(computer), file, flags)) } }
        : { run: goal ? { goal } : { skill, params: valuesOf(pairs), dry_run: flags.dryRun } };
      show(await of(computer).set(name, { cron, time_zone: timeZone, missed, ...work }), file);
    });

  withWorkOptions(command('edit', 'change what you name, and leave the rest'))
    .argument('<name>')
    .argument('[params...]', "the skill's values as NAME=VALUE")
    .option('--when <time>', WHEN_HELP)
    .option('--no-again', 'skip the rows that the skill has done before')
    .option('--no-dry-run', 'send for real')
    .action(async (computer: string, name: string, pairs: string[], flags: SetFlags) => {
      const { skill, goal, file, when: cron, missed, timeZone: time_zone, dryRun: dry_run } = flags;
      const { run, batch: before } = (await of(computer).list()).find((each) => each.name === name) ?? {};
      const single = run && 'skill' in run ? run : undefined;
      const batch = {
        ...(await batchOf(cli.client().computer(computer), file, flags)),
        skill: skill ?? (file && single?.skill),
      };
      let work = {};
      if (goal) work = { run: { goal } };
      else if (pairs.length && (file || before))
        throw new Error('NAME=VALUE is for a single run of a skill.');
      else if (file || before)
        work = Object.values(batch).some((value) => value !== undefined) ? { batch } : {};
      else if (skill || pairs.length || dry_run !== undefined)
        work = {
          run: {
            ...single,
            skill: skill ?? single?.skill,
            dry_run: dry_run ?? single?.dry_run,
            params: { ...(skill ? {} : single?.params), ...valuesOf(pairs) },
          },
        };
      show(await of(computer).edit(name, { cron, time_zone, missed, ...work }), file);
    });

  for (const [verb, paused] of [
    ['pause', true],
    ['resume', false],
  ] as const)
    command(verb, paused ? 'start nothing until it is resumed' : 'follow it again from now')
      .argument('<name>')
      .action(async (computer: string, name: string) => show(await of(computer).edit(name, { paused })));

  command('run', 'start its work now, and follow a batch')
    .argument('<name>')
    .option('--detach', 'print the id and leave it running')
    .action(async (computer: string, name: string, { detach }: { detach?: boolean }) => {
      const schedule = await of(computer).runNow(name);
      const { batch_id, run_id } = schedule.last ?? {};
      if (detach || !batch_id) return cli.print(schedule, batch_id ?? run_id ?? '');
      await follow(cli, computer, await cli.client().computer(computer).batches.get(batch_id));
    });

  command('list', 'list the schedules, with how each last went')
    .alias('ls')
    .action(async (computer: string) => {
      const schedules = await of(computer).list();
      const whatOf = ({ run, batch }: Schedule) =>
        run ? ('goal' in run ? run.goal.slice(0, 50) : run.skill) : `${batch?.skill}, batch`;
      const rows = schedules.map((each) => [
        each.name,
        each.cron,
        whatOf(each),
        nextOf(each),
        each.reason ?? each.result?.text ?? '',
      ]);
      cli.print(
        schedules,
        rows.length ? table(['NAME', 'CRON', 'WHAT', 'NEXT', 'LAST'], rows) : 'No schedules.',
      );
    });

  command('delete', 'delete a schedule')
    .alias('rm')
    .argument('<name>')
    .action(async (computer: string, name: string) => {
      await of(computer).delete(name);
      cli.print({ name, deleted: true }, `Deleted ${name}.`);
    });
}
