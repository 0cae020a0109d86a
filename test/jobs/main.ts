import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Command } from 'commander';
import { startDaemon } from '../support/daemon.ts';
import { FAULTS, startFront } from './front.ts';

const APPS = ['gitea', 'mediawiki', 'jupyterlab', 'node-red', 'widgets'];

const program = new Command('scripts/jobs')
  .argument('[applications...]', `any of ${APPS.join(', ')}, or the path of a module like theirs`, APPS)
  .option('--runs <count>', 'how many other sets of values each skill gets, up to 10', Number, 10)
  .option('--only <names...>', 'only these jobs')
  .option('--no-faults', 'leave out awkward values and the failing server')
  .option('--verbose', 'print each draft, and the page where a call failed')
  .parse();
const flags = program.opts();
const tally = {};
function note(kind, outcome) {
  tally[kind] = { ...tally[kind], [outcome]: (tally[kind]?.[outcome] ?? 0) + 1 };
}

/** An application may store a change a moment after its page has moved on. */
async function settledCount(job, values) {
  for (let tries = 0; ; tries++, await delay(200)) {
    const found = await job.found(values);
    if (found || tries === 5) return found;
  }
}

function judge({ state, sent }, found) {
  if (found > 1) return 'WRONG: done twice';
  if (state === 'completed') return found ? 'right' : 'WRONG: completed, but missing or different';
  return found && sent?.state === 'nothing' ? 'WRONG: nothing sent, but stored' : state;
}

async function show(name, job, { front, call, computer }) {
  const values = job.values(0);
  await job.prepare?.(values);
  await call('navigate', { url: front.url(job.path) }).catch(() => call('dialog', { accept: true }));
  await call('start_recording', {});
  for (const [tool, input] of job.calls(values)) await call(tool, input);
  await call('finish_recording', { name, params: values });
  if (!(await settledCount(job, values))) return 'WRONG: no call failed, but it is missing or different';
  await computer.skills.activate(name, 1);
  if (flags.verbose) console.log((await computer.skills.get(name)).steps_yaml);
  return 'right';
}

async function replay(name, job, { front, computer }) {
  const cases = Array.from({ length: flags.runs }, (_, n) => ({
    kind: 'other values',
    params: job.values(n + 1),
  }));
  if (flags.faults && job.awkward)
    cases.push({ kind: 'awkward values', params: { ...job.values(11), ...job.awkward } });
  if (flags.faults)
    cases.push(
      ...FAULTS.map((fault, n) => ({ kind: `the server ${fault}`, fault, params: job.values(12 + n) })),
    );
  for (const { kind, fault, params } of cases) {
    await job.prepare?.(params);
    front.fault = fault;
    const run = await computer.runs.start({ skill: name, params }).then(
      ({ id }) => computer.runs.wait(id),
      ({ message }) => ({ state: 'stopped', reason: message }),
    );
    front.fault = undefined;
    const outcome = judge(
      run,
      run.state === 'completed' ? await settledCount(job, params) : await job.found(params),
    );
    note(kind, outcome);
    if (outcome.startsWith('WRONG') || (outcome !== 'right' && (kind === 'other values' || flags.verbose)))
      console.log(
        `  ${name}, ${kind} ${JSON.stringify(params).slice(0, 100)}: ${outcome}. ${run.reason?.slice(0, 300) ?? ''}`,
      );
  }
}

for (const application of program.processedArgs[0]) {
  const front = await startFront();
  const { start } = await import(APPS.includes(application) ? `./${application}.ts` : resolve(application));
  const { app, signIn, jobs } = await start(front);
  front.target = app.port;
  const daemon = await startDaemon({
    config: { log_level: 'info', network: { host_ports: [front.port] }, runs: { pictures: false } },
  });
  try {
    const computer = await daemon.conifer.computers.create({ name: 'work' });
    const client = new Client({ name: 'jobs', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${daemon.key}` } };
    await client.connect(
      new StreamableHTTPClientTransport(new URL('/computers/work/v1/sessions/main/mcp', daemon.url), {
        requestInit,
      }),
    );
    const call = async (name, input) => {
      const { content, isError } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(`${name} ${JSON.stringify(input)}: ${content[0].text}`);
      return content[0].text;
    };
    for (const [tool, input] of signIn) await call(tool, input);
    for (const [name, job] of Object.entries(jobs).filter(([name]) => flags.only?.includes(name) ?? true)) {
      const outcome = await show(name, job, { front, call, computer }).catch(async ({ message }) => {
        console.log(
          message.slice(0, 600),
          flags.verbose ? (await call('snapshot', {}).catch(String)).slice(0, 2500) : '',
        );
        return 'failed';
      });
      // What is left open could undo the runs' work.
      await call('tabs', { close: (await computer.session('main').tabs.list())[0].target_id }).catch(
        () => {},
      );
      console.log(`${application} ${name}: ${outcome}`);
      note('jobs through MCP', outcome);
      if (outcome === 'right') await replay(name, job, { front, computer });
    }
  } finally {
    await daemon.close();
    await app.close();
    front.close();
  }
}
console.log(JSON.stringify(tally, null, 2));
process.exit(JSON.stringify(tally).includes('WRONG') ? 1 : 0);
