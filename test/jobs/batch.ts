// A job with `rows` goes the README's way: one file, a dry run of it, and then the real batch.

import { buffer } from 'node:stream/consumers';
import { stringify } from 'csv-stringify/sync';
import { parse } from 'yaml';
import { ZipFile } from 'yazl';
import { examine } from './judge.ts';

async function storeFiles(computer, files) {
  const zip = new ZipFile();
  for (const [name, text] of Object.entries(files)) zip.addBuffer(Buffer.from(text), name);
  zip.end();
  const { id } = await computer.session('main').artifacts.upload('files.zip', await buffer(zip.outputStream));
  return { artifact: id };
}

/** Runs the rows as one CSV file. Where the file is refused for some lines, it takes them out, as a person would. */
async function runFile(computer, rows, request) {
  const columns = Object.keys(rows[0].cells);
  let content = stringify([columns]);
  const firstLines = rows.map(({ cells }) => {
    const line = content.split('\n').length;
    content += stringify([cells], { columns });
    return line;
  });
  const rowAt = (line) => rows[firstLines.findLastIndex((first) => first <= line)];
  let batch;
  try {
    batch = await computer.batches.start({ ...request, content, pause_after: rows.length + 1 });
  } catch (error) {
    const refusals = [...error.message.matchAll(/Line (\d+):.*?(?=Line \d+:|$)/gs)];
    const refuse = (row, reason) => {
      row.run = { state: 'stopped', stop_reason: 'file refused', reason, sent: { state: 'nothing' } };
    };
    for (const [reason, line] of refusals) refuse(rowAt(Number(line)), reason);
    if (!refusals.length) for (const row of rows) refuse(row, error.message);
    const rest = rows.filter(({ run }) => !run);
    return rest.length ? runFile(computer, rest, request) : undefined;
  }
  // Nobody would come, and no job here loses its sign-in.
  const canceling = setInterval(async () => {
    for (const run of await computer.runs.list({ batch: batch.id, state: 'waiting_for_sign_in' })) {
      console.log(`  ${rowAt(run.row).about}: canceled, since it waits for a sign-in: ${run.reason}`);
      await computer.runs.cancel(run.id);
    }
  }, 5000);
  const { state, reason } = await computer.batches.wait(batch.id).finally(() => clearInterval(canceling));
  if (state !== 'ended') throw new Error(`The batch is ${state}: ${reason}`);
  for (const run of await computer.runs.list({ batch: batch.id })) rowAt(run.row).run = run;
}

export async function runBatches(name, job, { title, computer, front, flags, tally }) {
  const { params = {} } = parse((await computer.skills.get(name)).steps_yaml);
  for (const column of Object.keys(job.example.cells))
    if (!params[column]) console.log(`  The draft has no parameter for the column "${column}".`);
  const chosen = job.rows
    .map((row, index) => ({ ...row, number: index + 1, about: `row ${index + 1}, ${row.about}` }))
    .filter(({ number }) => flags.row?.includes(`${number}`) ?? number <= flags.rows);
  if (!chosen.length) return;
  const files = job.files && (await storeFiles(computer, job.files));
  for (const dry of [true, false].filter((dry) => (dry ? flags.dry : flags.real))) {
    const rows = chosen.slice(0, dry ? flags.dryRows : Infinity).map((row) => ({ ...row, dry }));
    const before = await job.records();
    await runFile(computer, rows, {
      skill: name,
      dry_run: dry,
      files,
      timeout_ms: flags.timeout && flags.timeout * 1000,
    });
    await front.answered();
    for (const row of rows)
      row.downloads = await Promise.all(
        (row.run.artifacts ?? []).map(async (each) => Buffer.from(await computer.artifacts.read(each))),
      );
    tally.addStrays(title, examine(job, rows, before, await job.records()), dry);
    for (const row of rows) tally.add(title, row);
  }
}
