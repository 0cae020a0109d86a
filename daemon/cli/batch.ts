import { accessSync, constants, createWriteStream, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { describeCounts, isAllDone } from '../contract/run-words.ts';
import type { Batch, BatchPreview, ResultsFormat } from '../contract/runs.ts';
import { DaemonUnreachable } from '../sdk/index.ts';
import { type BatchFlags, batchOf, ROWS_HELP, withBatchOptions } from './batch-options.ts';
import { type Cli, COMPUTER_ARGUMENT, computerCommands, printable, repeated, table } from './cli.ts';
import { SECRET_OPTION, secretsOf } from './values.ts';

const OUT_OPTION = [
  '--out <file>',
  'write each row with what became of it: as .csv, .xlsx or .jsonl, or as .zip with the downloads',
] as const;
const DAEMON_PATIENCE_S = 120;

export function addBatchStart(cli: Cli, skill: Command): void {
  withBatchOptions(skill.command('batch'))
    .description('run a skill for each row of a file, except those that it has done before')
    .argument(...COMPUTER_ARGUMENT)
    .argument('<name>', "the skill's name")
    .argument('<file>', ROWS_HELP)
    .option(...OUT_OPTION)
    .option(...SECRET_OPTION, repeated)
    .option('--preview', 'only show how its columns and first rows are read')
    .option('--detach', 'print its id and leave it running')
    .addHelpText(
      'after',
      '\nExit codes: 0 if every row completed or was done before, else 1. Ctrl-C leaves the batch running.',
    )
    .action(
      async (
        computer: string,
        name: string,
        file: string,
        flags: BatchFlags & { out?: string; secret?: string[]; detach?: boolean; preview?: boolean },
      ) => {
        if (flags.out && resolve(flags.out) === resolve(file.replace(/^host:/, '')))
          throw new Error('--out would overwrite the rows. Name another file.');
        if (flags.out) accessSync(dirname(flags.out), constants.W_OK);
        const handle = cli.client().computer(computer);
        const request = {
          skill: name,
          ...(await batchOf(handle, file, flags)),
          secrets: secretsOf(flags.secret),
        };
        if (flags.preview || !file.startsWith('skill:')) {
          const preview = await handle.batches.preview(request);
          if (flags.preview) {
            process.exitCode = preview.problems.length ? 1 : 0;
            return cli.print(preview, previewInWords(preview));
          }
          if (preview.problems.length)
            throw new Error(printable(`Nothing was run. ${preview.problems.join(' ')}${flagsFor(preview)}`));
          cli.note(previewInWords(preview));
        }
        const batch = await handle.batches.start(request);
        if (flags.detach) return cli.print(batch, batch.id);
        cli.note(`Batch ${batch.id}: ${batch.reason ?? `${batch.rows} rows.`}`);
        await follow(cli, computer, batch, flags.out);
      },
    );
}

/** The daemon's advice is for every client, and these are this one's flags for it. */
function flagsFor({ problems }: BatchPreview): string {
  const flags = Object.entries({
    '--column PARAMETER=COLUMN': /no column/,
    '--ignore COLUMN': /ignore/,
    '--allow-empty PARAMETER': /allow it to be empty/,
    '--date-order': /date order/,
    '--files FOLDER': /uploads files/,
    '--skip-invalid': /^Line /,
  }).flatMap(([flag, fits]) => (problems.some((problem) => fits.test(problem)) ? flag : []));
  return flags.length ? ` See: ${flags.join(', ')}` : '';
}

function previewInWords(preview: BatchPreview): string {
  const { columns, first, rows, done, notes, problems } = preview;
  const names = Object.keys(columns);
  const head = names.map((name) =>
    columns[name] === name ? name : `${name} (${columns[name] ? `from ${columns[name]}` : 'no column'})`,
  );
  const lines = first.map(({ line, params }) => [
    `${line}`,
    ...names.map((name) => `${params[name] ?? ''}`.slice(0, 40)),
  ]);
  const skipped = done
    ? [`${done} of ${rows} rows were done before and are skipped. --again repeats them.`]
    : [];
  return [table(['LINE', ...head], lines), ...[...notes, ...skipped, ...problems].map(printable)].join('\n');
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
    .option('--retry', 'also run again the stopped and unknown rows, after what the site has of each')
    .option('--canceled', 'also run the canceled rows')
    .option('--no-canceled', 'leave them canceled')
    .option(...OUT_OPTION)
    .option(...SECRET_OPTION, repeated)
    .action(
      async (
        computer: string,
        id: string,
        {
          retry,
          canceled,
          out,
          secret,
        }: { retry?: boolean; canceled?: boolean; out?: string; secret?: string[] },
      ) =>
        follow(
          cli,
          computer,
          await of(computer).resume(id, { retry, canceled, secrets: secret && secretsOf(secret) }),
          out,
        ),
    );
  command('run-for-real', "start a batch with a dry run's rows and settings")
    .argument('<id>')
    .option(...OUT_OPTION)
    .option(...SECRET_OPTION, repeated)
    .action(async (computer: string, id: string, { out, secret }: { out?: string; secret?: string[] }) =>
      follow(cli, computer, await of(computer).runForReal(id, { secrets: secret && secretsOf(secret) }), out),
    );
  command('upload', 'store rows or a zip file as an artifact, for artifact:NAME')
    .argument('<file>')
    .action(async (computer: string, file: string) => {
      const artifact = await of(computer).upload(basename(file), readFileSync(file));
      cli.print(artifact, printable(`artifact:${artifact.filename}`));
    });
  command('dismiss', 'take it off the list of what needs a person')
    .argument('<id>')
    .action(async (computer: string, id: string) => show(await of(computer).dismiss(id)));
  command('cancel', 'cancel the rows that have not begun')
    .argument('<id>')
    .action(async (computer: string, id: string) => show(await of(computer).cancel(id)));
}

const formatOf = (file: string) =>
  (/\.(jsonl|xlsx|zip)$/.exec(file.toLowerCase().replace(/ndjson$/, 'jsonl'))?.[1] ?? 'csv') as ResultsFormat;

const inWords = (batch: Batch) =>
  printable(`The batch is ${batch.state}: ${describeCounts(batch)}. ${batch.reason ?? ''}`.trim());

export async function follow(cli: Cli, name: string, first: Batch, out?: string): Promise<void> {
  const { batches, runs, signIns } = cli.client().computer(name);
  let batch = first;
  let asked: string | undefined;
  const onProgress = async (latest: Batch) => {
    if (latest.reason && latest.reason !== batch.reason) cli.note(`\n${printable(latest.reason)}`);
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
  if (out) await pipeline(await batches.results(batch.id, formatOf(out)), createWriteStream(out));
  cli.print(batch, inWords(batch));
  const { unknown, stopped } = batch.counts;
  for (const { id, row, reason } of stopped
    ? (await runs.list({ batch: batch.id, state: 'stopped', limit: 5 })).reverse()
    : [])
    cli.note(printable(`Line ${row}, run ${id}: ${reason}`));
  if (stopped) cli.note(`To correct a row: conifer run retry ${name} RUN NAME=VALUE`);
  if (unknown)
    cli.note(
      `Look for the unknown rows on the site: conifer run list ${name} --batch ${batch.id} --state unknown`,
    );
  if (stopped || batch.state === 'paused')
    cli.note(`To go on: conifer batch resume ${name} ${batch.id}${stopped ? ' --retry' : ''}`);
  if (!isAllDone(batch)) process.exitCode = 1;
  else if (batch.counts.dry_run) cli.note(`To send them: conifer batch run-for-real ${name} ${batch.id}`);
}
