import { accessSync, constants, createWriteStream } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { describeCounts } from '../contract/run-words.ts';
import type { Batch } from '../contract/runs.ts';
import { DaemonUnreachable } from '../sdk/index.ts';
import {
  type Cli,
  COMPUTER_ARGUMENT,
  computerCommands,
  printable,
  repeated,
  table,
  wholeNumber,
} from './cli.ts';
import { readRows, SECRET_OPTION, secretsOf } from './values.ts';

const OUT_OPTION = [
  '--out <file>',
  'write each row with its state, outputs and reason; .jsonl for JSON lines',
] as const;
const DAEMON_PATIENCE_S = 120;

export interface BatchFlags {
  sessions?: number;
  interval?: number;
  pauseAfter?: number;
  dryRun?: boolean;
}

export function withBatchOptions(command: Command): Command {
  return command
    .option('--sessions <number>', 'how many rows run at once (default: 1)', wholeNumber)
    .option('--interval <seconds>', 'the least time between the starts of rows', wholeNumber)
    .option('--pause-after <number>', 'pause when this many rows in a row fail (default: 5)', wholeNumber)
    .option('--dry-run', 'stop each run before the first step that commits');
}

export const batchOf = (
  skill: string,
  file: string,
  { sessions, interval, pauseAfter, dryRun }: BatchFlags,
) => ({
  skill,
  content: readRows(file),
  filename: basename(file),
  sessions,
  interval_ms: interval && interval * 1000,
  pause_after: pauseAfter,
  dry_run: dryRun,
});

export function addBatchStart(cli: Cli, skill: Command): void {
  withBatchOptions(skill.command('batch'))
    .description('run a skill for each row of a CSV or JSON lines file')
    .argument(...COMPUTER_ARGUMENT)
    .argument('<name>', "the skill's name")
    .argument('<file>', 'its header names the parameters; - for standard input')
    .option(...OUT_OPTION)
    .option(...SECRET_OPTION, repeated)
    .option('--detach', 'print its id and leave it running')
    .addHelpText('after', '\nExit codes: 0 if every row completed, else 1. Ctrl-C leaves the batch running.')
    .action(
      async (
        computer: string,
        name: string,
        file: string,
        flags: BatchFlags & { out?: string; secret?: string[]; detach?: boolean },
      ) => {
        if (flags.out && resolve(flags.out) === resolve(file))
          throw new Error('--out would overwrite the rows. Name another file.');
        if (flags.out) accessSync(dirname(flags.out), constants.W_OK);
        const batch = await cli
          .client()
          .computer(computer)
          .batches.start({ ...batchOf(name, file, flags), secrets: secretsOf(flags.secret) });
        if (flags.detach) return cli.print(batch, batch.id);
        cli.note(`Batch ${batch.id}: ${batch.rows} rows.`);
        await follow(cli, computer, batch, flags.out);
      },
    );
}

export function addCommands(cli: Cli): void {
  const group = cli.program
    .command('batch')
    .description('follow, pause, resume and cancel batches; "skill batch" starts one');
  const of = (computer: string) => cli.client().computer(computer).batches;
  const command = computerCommands(group);
  const show = (batch: Batch) => cli.print(batch, inWords(batch));

  command('list', 'list the latest batches')
    .alias('ls')
    .action(async (computer: string) => {
      const batches = await of(computer).list();
      const rows = batches.map((batch) => [batch.id, batch.skill, batch.state, describeCounts(batch)]);
      cli.print(batches, rows.length ? table(['ID', 'SKILL', 'STATE', 'ROWS'], rows) : 'No batches yet.');
    });
  command('follow', 'show its progress until it ends or pauses')
    .argument('<id>')
    .option(...OUT_OPTION)
    .action(async (computer: string, id: string, { out }: { out?: string }) =>
      follow(cli, computer, await of(computer).get(id), out),
    );
  command('pause', 'start no more rows for now')
    .argument('<id>')
    .action(async (computer: string, id: string) => show(await of(computer).pause(id)));
  command('resume', 'go on with it')
    .argument('<id>')
    .option('--retry', 'also run again the stopped and canceled rows that sent nothing')
    .option(...OUT_OPTION)
    .option(...SECRET_OPTION, repeated)
    .action(
      async (
        computer: string,
        id: string,
        { retry, out, secret }: { retry?: boolean; out?: string; secret?: string[] },
      ) =>
        follow(
          cli,
          computer,
          await of(computer).resume(id, { retry, secrets: secret && secretsOf(secret) }),
          out,
        ),
    );
  command('cancel', 'cancel the rows that have not begun')
    .argument('<id>')
    .action(async (computer: string, id: string) => show(await of(computer).cancel(id)));
}

const inWords = (batch: Batch) =>
  printable(`The batch is ${batch.state}: ${describeCounts(batch)}. ${batch.reason ?? ''}`.trim());

async function follow(cli: Cli, name: string, first: Batch, out?: string): Promise<void> {
  const { batches, runs, signIns } = cli.client().computer(name);
  let batch = first;
  let asked: string | undefined;
  const onProgress = async (latest: Batch) => {
    batch = latest;
    if (!batch.counts.waiting_for_sign_in) return;
    const [{ sign_in } = { sign_in: undefined }] = await runs.list({
      batch: batch.id,
      state: 'waiting_for_sign_in',
      limit: 1,
    });
    if (!sign_in || sign_in === asked) return;
    asked = sign_in;
    // A new link would end the one that a webhook has sent.
    const isAnnounced = (
      await cli
        .client()
        .computer(name)
        .webhooks.list()
        .catch(() => [])
    ).some(({ events }) => events.includes('sign_in.needed'));
    cli.note(
      `\nThe site needs a sign-in: ${isAnnounced ? "use the webhook's link, or the console." : (await signIns.link(sign_in)).link}`,
    );
  };
  const waiting = async () => {
    for (let tries = 0; ; await delay(1000)) {
      try {
        return await batches.wait(batch.id, {
          onProgress: (latest) => {
            tries = 0;
            onProgress(latest).catch(() => {});
          },
        });
      } catch (error) {
        if (!(error instanceof DaemonUnreachable) || ++tries > DAEMON_PATIENCE_S) throw error;
      }
    }
  };
  batch = await cli.progress(() => describeCounts(batch), waiting());
  if (out)
    await pipeline(
      await batches.results(batch.id, /\.(jsonl|ndjson)$/i.test(out) ? 'jsonl' : 'csv'),
      createWriteStream(out),
    );
  cli.print(batch, inWords(batch));
  const { completed = 0, dry_run = 0, unknown, stopped } = batch.counts;
  if (unknown)
    cli.note(
      `Look for the unknown rows on the site: conifer run list ${name} --batch ${batch.id} --state unknown`,
    );
  if (stopped || batch.state === 'paused')
    cli.note(`To go on: conifer batch resume ${name} ${batch.id}${stopped ? ' --retry' : ''}`);
  if (completed + dry_run < batch.rows) process.exitCode = 1;
}
