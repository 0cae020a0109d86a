import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { lookup } from 'mime-types';
import { table, wholeNumber } from '../../daemon/cli/cli.ts';
import { startDaemon } from '../../test/support/daemon.ts';
import { startSite } from '../../test/support/site.ts';
import { attach } from '../benchmarks/cdp-client.ts';
import { FURTHER_TASKS } from './further-tasks.ts';
import { recordTools, teachAsPerson } from './hands.ts';
import { TASKS } from './tasks.ts';

const all = { ...TASKS, ...FURTHER_TASKS };
const program = new Command('scripts/miniwob')
  .description('Records each MiniWoB++ task on one seed, and replays it on others without a model.')
  .argument('<pages>', 'the folder of a MiniWoB++ checkout that holds core/ and miniwob/')
  .argument('[tasks...]', `by default: ${Object.keys(TASKS).join(', ')}`)
  .option('--further', `run the further tasks: ${Object.keys(FURTHER_TASKS).join(', ')}`)
  .option('--person', 'show the work through the live view, not with the page tools')
  .option('--seeds <count>', 'how many seeds to replay on', wholeNumber, 20)
  .option('--record-seed <seed>', 'the seed to record on; replays take the next ones', wholeNumber, 0)
  .option('--timeout <ms>', 'how long each step may wait', wholeNumber, 3000)
  .option('--verbose', 'print each skill, and why each episode failed')
  .option('--json', 'print JSON')
  .parse();
const { further, person, seeds, recordSeed, timeout, verbose, json } = program.opts();
const [folder = '', ...chosen] = program.args;
const names = chosen.length ? chosen : Object.keys(further ? FURTHER_TASKS : TASKS);
const root = ['.', '..', 'html', 'miniwob/html']
  .map((path) => resolve(folder, path))
  .find((path) => existsSync(join(path, 'core/core.js')));
if (!root) program.error(`${folder} does not hold the MiniWoB++ pages: there is no core/core.js.`);
for (const name of names)
  if (!Object.hasOwn(all, name)) program.error(`There is no demonstration of ${name}. See --help.`);

const serve = async (_request, response, { pathname }) => {
  const bytes = await readFile(join(root, pathname)).catch(() => undefined);
  response.writeHead(bytes ? 200 : 404, { 'content-type': lookup(pathname) || 'text/plain' }).end(bytes);
};
const site = await startSite(new Proxy({}, { get: () => serve }));
const daemon = await startDaemon({ config: { log_level: 'info', network: { host_ports: [site.port] } } });
const say = (text: string) => verbose && process.stderr.write(`${text}\n`);

async function measure(computer, name: string) {
  const { instruction, lists = [], demonstrate } = all[name];
  const session = await computer.sessions.create();
  await session.page.navigate(site.url(`/miniwob/${name}.html`));
  const page = await attach(await session.cdpUrl());
  const begin = async (seed: number) => {
    await session.page.run({ action: 'reload' });
    const utterance = await page.evaluate(
      `Math.seedrandom(${seed}); core.startEpisodeReal(); core.getUtterance()`,
    );
    if (!instruction.test(utterance)) throw new Error(`${name}, seed ${seed}: can't read "${utterance}"`);
    const values = Object.entries(instruction.exec(utterance)?.groups ?? {});
    const listed = (text: string) => (text === 'nothing' ? [] : text.split(', '));
    return Object.fromEntries(values.map(([key, text]) => [key, lists.includes(key) ? listed(text) : text]));
  };
  const reward = () => page.evaluate('WOB_REWARD_REASON === "timed out" ? 0 : WOB_RAW_REWARD_GLOBAL');

  const params = await begin(recordSeed);
  // Only the demonstration may take its time.
  await page.evaluate('clearTimeout(core.EP_TIMER)');
  const show = person ? teachAsPerson : recordTools;
  const draft = await show(session, page.evaluate, (hand) => demonstrate(hand, params), { name, params });
  if ((await reward()) !== 1) throw new Error(`The demonstration of ${name} did not succeed.`);
  await computer.skills.activate(name, draft.version);
  say(`# ${name}\n${draft.steps_yaml}${draft.warnings.join('\n')}`);

  const result = { task: name, succeeded: 0, stopped: 0, wrong: 0, unfinished: 0 };
  for (let seed = recordSeed + 1; seed <= recordSeed + seeds; seed++) {
    const values = await begin(seed);
    // To load the start page anew would end the episode.
    const options = { timeout_ms: timeout, from_step: 1 };
    // A run is refused if one of its values did not become a parameter.
    const { stopped } = await session.skills.run(name, values, options).catch((error) => {
      if (error.slug !== 'invalid-field') throw error;
      return { stopped: error };
    });
    const earned = await reward();
    const outcome = earned === 1 ? 'succeeded' : earned ? 'wrong' : stopped ? 'stopped' : 'unfinished';
    result[outcome]++;
    if (outcome !== 'succeeded' || stopped)
      say(`${name}, seed ${seed}, ${JSON.stringify(values)}: ${outcome}. ${stopped?.message ?? ''}`);
  }
  page.close();
  await session.destroy();
  return result;
}

try {
  const computer = await daemon.conifer.computers.create({ name: 'miniwob' });
  const rows = [];
  for (const name of names) {
    const row = await measure(computer, name).catch((error) => {
      process.stderr.write(`${name} could not be measured: ${error.message}\n`);
      process.exitCode = 1;
    });
    if (row) rows.push(row);
    if (row) say(JSON.stringify(row));
  }
  const outcomes = ['succeeded', 'stopped', 'wrong', 'unfinished'];
  const total = Object.fromEntries(
    outcomes.map((key) => [key, rows.reduce((sum, row) => sum + row[key], 0)]),
  );
  const cells = [...rows, { task: 'all', ...total }].map((row) => Object.values(row).map(String));
  console.log(json ? JSON.stringify({ seeds, tasks: rows, total }) : table(['task', ...outcomes], cells));
  if (total.wrong || total.succeeded < 0.95 * seeds * names.length) process.exitCode = 1;
} finally {
  await daemon.close();
  site.close();
}
