import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Command } from 'commander';
import { APPS } from '../apps/index.ts';
import { startDaemon } from '../support/daemon.ts';
import { startModel } from '../support/model.ts';
import { runBatches } from './batch.ts';
import { beginTurn } from './by-agent.ts';
import { takeControl } from './by-hand.ts';
import { startFront } from './front.ts';
import { examine, Tally } from './judge.ts';
import { runSingly } from './singly.ts';

const NAMES = Object.keys(APPS);

const flags = new Command('scripts/jobs')
  .option('--app <names...>', `any of ${NAMES.join(', ')}, or the path of a module like theirs`, NAMES)
  .option('--job <names...>', 'only these jobs, such as create and change')
  .option('--rows <count>', 'only the first rows; with 0, only the demonstration', Number, Infinity)
  .option('--row <numbers...>', 'only these rows of a batch')
  .option('--timeout <seconds>', 'how long a step of a batch waits', Number)
  .option('--dry-rows <count>', 'only the first rows in the dry run', Number, Infinity)
  .option('--no-dry', 'leave out the dry run')
  .option('--no-real', 'leave out the real batch')
  .option('--no-faults', 'leave out awkward values and the failing server, in jobs that are no batch')
  .option('--verbose', 'print each draft with its warnings, and every row')
  .option(
    '--agent',
    "demonstrate through the session's agent, with a scripted model, and fail if it asks anything",
  )
  .option('--calls', 'print what each call of a demonstration answered')
  .option('--traffic <folder>', "save each demonstration's requests there, as traffic-APP-JOB.txt")
  .parse()
  .opts();
const tally = new Tally(flags.verbose);
let close = async () => {};
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => {
    tally.fault('scripts/jobs', 'it was interrupted');
    tally.print();
    close().finally(() => process.exit(1));
  });

async function connectMcp(daemon) {
  const client = new Client({ name: 'jobs', version: '1' });
  const url = new URL('/computers/work/v1/sessions/main/mcp', daemon.url);
  const requestInit = { headers: { authorization: `Bearer ${daemon.key}` } };
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  return async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(`${name} ${JSON.stringify(input)}: ${content[0].text}`);
    if (flags.calls) console.log(`> ${name} ${JSON.stringify(input)}\n${content[0].text.slice(0, 6000)}`);
    return content[0].text;
  };
}

async function until(holds, otherwise) {
  for (const end = Date.now() + 15_000; !(await holds()); await delay(200))
    if (Date.now() > end) throw new Error(otherwise);
}

/** Takes the ref from the first line of a snapshot that has `line`, as a model does. */
async function withRef({ line, ...input }, call) {
  let ref;
  await until(async () => {
    const lines = (await call('snapshot', {})).split('\n');
    ref = lines.find((each) => each.includes(line))?.match(/\[ref=(\w+)/)?.[1];
    return ref;
  }, `The page never showed ${line}.`);
  return { ...input, ref };
}

/** Does the job once, holds that against the application's data, and activates the draft unedited. */
async function demonstrate(name, job, { front, call, computer }) {
  const values = job.example?.cells ?? job.values(0);
  await job.prepare?.(values);
  const before = await job.records?.();
  async function stored() {
    if (job.exported) return true;
    if (!before) return (await job.found(values)) === 1;
    const row = { ...job.example };
    const strays = examine(job, [row], before, await job.records());
    return row.facts.right === 1 && row.facts.written === 1 && !strays.length;
  }

  const session = computer.session('main');
  const blanks = (job.rows ?? []).flatMap(({ cells }) => Object.keys(cells).filter((key) => !cells[key]));
  const naming = { name, params: values, optional: [...new Set(blanks)] };
  const open = ['navigate', { url: front.url(job.path) }];
  async function perform(calls, call) {
    for (const [tool, input] of calls) {
      front.traffic?.push({ text: `\n## ${tool} ${JSON.stringify(input)}` });
      if (tool === 'see')
        await until(
          async () => (await call('snapshot', {})).includes(input.text),
          `The page never showed "${input.text}".`,
        );
      else await call(tool, input.line ? await withRef(input, call) : input);
    }
  }

  if (job.files) await session.files.write(values.file, job.files[values.file]);
  if (job.byHand) {
    await perform([open], call);
    const person = await takeControl(session);
    await perform(job.calls(values), person.call).finally(person.release);
    front.traffic?.push({ text: '\n## teach' });
    await session.skills.teach({ ...naming, goal: name });
  } else {
    await call('start_recording', {});
    await perform([open, ...job.calls(values)], call);
    front.traffic?.push({ text: '\n## finish_recording' });
    await call('finish_recording', naming);
  }
  // A page that offers Undo sends its change some seconds later.
  await until(stored, 'No call failed, but it is missing or different.');
  const { steps_yaml, warnings } = await computer.skills.get(name, 1);
  if (flags.verbose) console.log([steps_yaml, ...warnings.map((each) => `Warning: ${each}`)].join('\n'));
  await computer.skills.activate(name, 1);
}

async function doJob(application, name, job, stage) {
  const { front, call, computer } = stage;
  const title = `${application} ${name}`;
  console.log(title);
  front.traffic = flags.traffic && [];
  try {
    const turn =
      stage.model && !job.byHand
        ? await beginTurn(stage.model, computer, computer.session('main'))
        : undefined;
    await demonstrate(name, job, { ...stage, call: turn?.call ?? call }).finally(() => turn?.end());
  } catch (error) {
    if (flags.verbose) console.log((await call('snapshot', {}).catch(String)).slice(0, 8000));
    await computer
      .session('main')
      .skills.discardRecording()
      .catch(() => {});
    return tally.fault(title, `the demonstration failed: ${error.message.slice(0, 2000)}`);
  } finally {
    if (flags.traffic)
      writeFileSync(
        join(flags.traffic, `traffic-${application}-${name}.txt`),
        front.traffic.map(({ text }) => `${text}\n`).join(''),
      );
    front.traffic = undefined;
    // What is left open could undo the runs' work.
    await call('tabs', { close: (await computer.session('main').tabs.list())[0].target_id }).catch(() => {});
  }
  await (job.rows ? runBatches : runSingly)(name, job, { ...stage, title, flags, tally }).catch(
    ({ message }) => tally.fault(title, `it did not run: ${message}`),
  );
}

execFileSync('scripts/apps', ['--install', ...flags.app.filter((name) => NAMES.includes(name))], {
  stdio: 'inherit',
});
for (const application of flags.app) {
  const { start } = await import(NAMES.includes(application) ? `./${application}.ts` : resolve(application));
  const front = await startFront();
  const { app, signIn, jobs } = await start(front);
  front.target = app.port;
  const model = flags.agent && (await startModel({ contextTokens: 10_000_000 }));
  const daemon = await startDaemon({
    config: {
      log_level: 'info',
      network: { host_ports: [front.port] },
      runs: { pictures: false },
      agent: model?.config(),
    },
  });
  let closing;
  close = () => {
    closing ??= Promise.all([daemon.close(), app.close(), front.close(), model?.close()]);
    return closing;
  };
  try {
    const computer = await daemon.conifer.computers.create({ name: 'work' });
    const call = await connectMcp(daemon);
    for (const [tool, input] of signIn) await call(tool, input);
    for (const [name, job] of Object.entries(jobs))
      if (flags.job?.includes(name) ?? true)
        await doJob(application, name, job, { front, call, computer, model });
  } finally {
    await close();
  }
}
tally.print();
process.exit(tally.faults.length ? 1 : 0);
