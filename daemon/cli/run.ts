import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Argument } from 'commander';
import { describeSent, STATE_WORDS, wentWell } from '../contract/run-words.ts';
import type { Run, RunState } from '../contract/runs.ts';
import { type Cli, computerCommands, printable, repeated, table, wholeNumber } from './cli.ts';
import { SECRET_OPTION, secretsOf, valuesOf } from './values.ts';

const subjectOf = ({ skill, goal, row }: Run) =>
  (skill ? `${skill}${row ? `, line ${row}` : ''}` : (goal ?? 'MCP client')).slice(0, 50);

function inWords(run: Run): string {
  const outputs = Object.entries(run.outputs ?? {}).map(
    ([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  const { state, reason, sent, confirmed } = run;
  const outcome =
    state === 'completed' && sent ? describeSent({ sent, confirmed: Boolean(confirmed) }) : undefined;
  return [
    [`${subjectOf(run)}: ${STATE_WORDS[state]}.`, reason, outcome].filter(Boolean).join(' '),
    ...outputs,
  ]
    .map(printable)
    .join('\n');
}

export function addCommands(cli: Cli): void {
  const group = cli.program.command('run').description('start, follow and look into stored runs');
  const of = (computer: string) => cli.client().computer(computer).runs;
  const command = computerCommands(group);
  const show = (run: Run) => cli.print(run, inWords(run));

  command('start', 'queue a skill in a session of its own, and print the id')
    .argument('<skill>')
    .argument('[params...]', 'NAME=VALUE')
    .option(...SECRET_OPTION, repeated)
    .option('--dry-run', 'go as far as the save, and refuse it')
    .option('--key <text>', 'an idempotency key: repeating it gives the same run')
    .action(
      async (
        computer: string,
        skill: string,
        pairs: string[],
        flags: { secret?: string[]; dryRun?: boolean; key?: string },
      ) => {
        const request = {
          skill,
          params: valuesOf(pairs),
          secrets: secretsOf(flags.secret),
          dry_run: flags.dryRun,
        };
        const run = await of(computer).start(request, { idempotencyKey: flags.key });
        cli.print(run, run.id);
      },
    );

  command('list', 'list runs, agent turns and MCP sessions, newest first')
    .alias('ls')
    .option('--state <state>', Object.keys(STATE_WORDS).join(', '))
    .option('--skill <name>')
    .option('--batch <id>', "that batch's rows")
    .option('--limit <number>', '50 by default', wholeNumber)
    .action(
      async (
        computer: string,
        query: { state?: RunState; skill?: string; batch?: string; limit?: number },
      ) => {
        const runs = await of(computer).list(query);
        const rows = runs.map((run) => [
          run.id,
          run.created_at.slice(0, 19),
          subjectOf(run),
          run.state,
          run.reason?.slice(0, 300) ?? '',
        ]);
        cli.print(
          runs,
          rows.length ? table(['ID', 'CREATED (UTC)', 'WHAT', 'STATE', 'REASON'], rows) : 'No runs.',
        );
      },
    );

  command('wait', 'wait for its end; the status is 0 only if it completed')
    .argument('<id>')
    .action(async (computer: string, id: string) => {
      const run = await cli.progress('Running', of(computer).wait(id));
      show(run);
      if (!wentWell(run.state)) process.exitCode = 1;
    });

  command('retry', 'correct a run or a row that did not complete, run it again, and wait')
    .argument('<id>')
    .argument('[params...]', 'corrected values as NAME=VALUE')
    .option(...SECRET_OPTION, repeated)
    .option('--again', 'also a row that an earlier run has done')
    .action(
      async (
        computer: string,
        id: string,
        pairs: string[],
        flags: { secret?: string[]; again?: boolean },
      ) => {
        const params = pairs.length ? valuesOf(pairs) : undefined;
        const { batch_id } = await of(computer).retry(id, {
          params,
          again: flags.again,
          secrets: secretsOf(flags.secret),
        });
        if (batch_id && (await cli.client().computer(computer).batches.get(batch_id)).state === 'paused')
          return show({ ...(await of(computer).get(id)), reason: 'It runs when its batch is resumed.' });
        const run = await cli.progress('Running', of(computer).wait(id));
        show(run);
        if (!wentWell(run.state)) process.exitCode = 1;
      },
    );

  command('attention', 'list what needs a person; the status is 1 if anything does').action(
    async (computer: string) => {
      const all = await of(computer).attention();
      const lines = all.map(({ title, text, run_id, batch_id }) =>
        printable(`${title}. ${text}${batch_id ? ` (batch ${batch_id})` : run_id ? ` (run ${run_id})` : ''}`),
      );
      cli.print(all, lines.join('\n') || 'Nothing needs a person.');
      if (all.length) process.exitCode = 1;
    },
  );

  command('dismiss', 'take it off the list of what needs a person')
    .argument('<id>')
    .action(async (computer: string, id: string) => show(await of(computer).dismiss(id)));

  command('trace', 'show what it did')
    .argument('<id>')
    .option('--out <file>', 'write a zip file with the pictures')
    .action(async (computer: string, id: string, { out }: { out?: string }) => {
      const [run, steps] = await Promise.all([of(computer).get(id), of(computer).trace(id)]);
      if (out) await pipeline(await of(computer).export(id), createWriteStream(out));
      const lines = steps.flatMap(({ number, summary, target, failed, result, problems, duration_ms }) => [
        `${String(number).padStart(3)}. ${summary}${target ? `: ${target}` : ''} (${duration_ms} ms)`,
        ...[...(failed ? [result] : []), ...problems].map((line) => `     ${line}`),
      ]);
      cli.print({ run, steps }, [...lines.map(printable), inWords(run)].join('\n'));
    });

  command('cancel', 'cancel it; what it has sent is not undone')
    .argument('<id>')
    .action(async (computer: string, id: string) => show(await of(computer).cancel(id)));

  command('resolve', 'say what you found on the site for an unknown run, or that you finished a stopped one')
    .argument('<id>')
    .addArgument(new Argument('<outcome>').choices(['completed', 'not_sent']))
    .action(async (computer: string, id: string, outcome: 'completed' | 'not_sent') =>
      show(await of(computer).resolve(id, outcome)),
    );
}
