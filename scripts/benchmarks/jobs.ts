// Whole jobs, done as an agent does them that has not seen the page: it acts only on refs that it has been shown.

import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { startMediaWiki } from '../../test/apps/mediawiki.ts';
import { startDaemon } from '../../test/support/daemon.ts';
import { startGitea } from '../../test/support/gitea.ts';
import { startWidgets } from '../../test/widgets/index.ts';
import { type Bench, quiet, spread, timed } from './bench.ts';
import { agentBrowser, conifer, type Driver, playwrightMcp, refIn } from './page-drivers.ts';
import { plainBrowsers } from './plain-browser.ts';
import { withOwned } from './stage.ts';

/** With a text it is a fill, and otherwise a click. */
type Step = [role: string, name: string, text?: string];

interface Job {
  path: string;
  steps: Step[];
  confirmation: string;
}

interface Application {
  name: string;
  app: { port: number; url(path: string): string; hostUrl(path: string): string; close(): unknown };
  signIn?: Job;
  job(word: string): Job;
  /** By the application's own data. */
  holds(word: string): Promise<boolean> | boolean;
}

const PATIENCE_MS = 30_000;

/** Only the look that has the line counts as read, so that a tool pays nothing for answering early. */
async function lookUntil(driver: Driver, line: RegExp): Promise<string> {
  for (const end = Date.now() + PATIENCE_MS; ; await delay(20)) {
    const seen = await driver.look();
    if (refIn(seen, line)) return seen;
    assert(Date.now() < end, `No ${line} in:\n${seen}`);
  }
}

/** Resolves with how many characters the answers had. It looks only when no answer since the last click has the ref. */
async function perform(driver: Driver, url: string, { steps, confirmation }: Job): Promise<number> {
  let characters = 0;
  const read = async (answer: Promise<string>) => {
    characters += (await answer).length;
    return answer;
  };
  let known = await read(driver.open(url));
  for (const [role, name, text] of steps) {
    const line = new RegExp(`\\b${role} "(\\* )?${name}.*ref=`);
    if (!refIn(known, line)) known = await read(lookUntil(driver, line));
    const ref = refIn(known, line) ?? '';
    if (text === undefined) known = await read(driver.click(ref));
    else await read(driver.fill(ref, text));
  }
  if (!known.includes(confirmation)) await read(driver.waitFor(confirmation));
  return characters;
}

async function gitea(): Promise<Application> {
  const app = await startGitea();
  await app.api('POST', '/user/repos', { name: 'notes', auto_init: true });
  const issues = () => app.api('GET', '/repos/ada/notes/issues?limit=1');
  return {
    name: 'Gitea, opening an issue',
    app,
    signIn: {
      path: '/user/login',
      steps: [
        ['textbox', 'Username', app.user],
        ['textbox', 'Password', app.password],
        ['button', 'Sign In'],
      ],
      confirmation: 'Repositories',
    },
    job: (word) => ({
      path: '/ada/notes/issues',
      steps: [
        ['link', 'New Issue'],
        ['textbox', 'Title', word],
        ['textbox', 'Leave a comment', 'It drips by the shed.'],
        ['button', 'Create Issue'],
      ],
      confirmation: 'Close Issue',
    }),
    holds: async (word) => (await issues())[0].title === word,
  };
}

async function mediaWiki(): Promise<Application> {
  const app = await startMediaWiki();
  await app.write('Garden', 'Wild');
  return {
    name: 'MediaWiki, editing a page',
    app,
    signIn: {
      path: '/index.php?title=Special:UserLogin',
      steps: [
        ['textbox', 'Username', app.user],
        ['textbox', 'Password', app.password],
        ['button', 'Log in'],
      ],
      confirmation: 'Main Page',
    },
    job: (word) => ({
      path: '/index.php?title=Garden',
      steps: [
        ['link', 'Edit source'],
        ['textbox', 'Wikitext source editor', word],
        ['textbox', 'Summary', 'Pruned'],
        ['button', 'Save changes'],
      ],
      confirmation: 'Your edit was saved',
    }),
    holds: async (word) => (await app.read('Garden')).text === word,
  };
}

async function antDesign(): Promise<Application> {
  const app = await startWidgets();
  return {
    name: 'Ant Design, adding an invoice',
    app,
    job: (word) => ({
      path: 'antd',
      steps: [
        ['button', 'New invoice'],
        ['textbox', 'Number', word],
        ['spinbutton', 'Amount', '250'],
        ['textbox', 'Notes', 'By post.'],
        ['button', 'Create'],
      ],
      confirmation: 'Invoice created',
    }),
    holds: (word) => app.data.invoices.some(({ number, amount }) => number === word && amount === 250),
  };
}

async function measure(
  bench: Bench,
  drivers: Record<string, Driver>,
  { name, app, signIn, job, holds }: Application,
) {
  const characters: Record<string, number[]> = {};
  const samplers: Record<string, () => Promise<number>> = {};
  let count = 0;
  for (const [side, driver] of Object.entries(drivers)) {
    const run = (work: Job) => perform(driver, (side === 'conifer' ? app.url : app.hostUrl)(work.path), work);
    if (signIn) await run(signIn);
    const sizes: number[] = [];
    characters[side] = sizes;
    samplers[side] = async () => {
      const word = `Hose ${++count}`;
      await quiet();
      const ms = await timed(async () => sizes.push(await run(job(word))));
      assert(await holds(word), `${side} did not finish: ${name}`);
      return ms;
    };
  }
  const times = await bench.interleave(6, samplers);
  for (const [work, unit, target, { conifer: ours = [], ...others }] of [
    [name, 'ms', 1 / 2, times],
    [`${name}: text read`, 'characters', 1 / 3, characters],
  ] as const) {
    const [[baseline, theirs]] = Object.entries(others).sort(
      ([, a], [, b]) => spread(a).median - spread(b).median,
    );
    bench.add({ work, baseline, target, unit }, ours, theirs);
  }
}

export default (bench: Bench) =>
  withOwned(async (owned) => {
    const applications = [];
    for (const start of [gitea, mediaWiki, antDesign]) {
      const application = await start();
      owned(application.app);
      applications.push(application);
    }
    const network = { host_ports: applications.map(({ app }) => app.port) };
    const daemon = owned(await startDaemon({ config: { log_level: 'info', network } }));
    const computer = await daemon.conifer.computers.create({ name: 'bench' });
    const { display, profile } = owned(await plainBrowsers());
    const drivers = {
      conifer: conifer(await computer.sessions.create(), true),
      'agent-browser': owned(agentBrowser(profile('agent-browser'), display)),
      'Playwright MCP': owned(await playwrightMcp(profile('playwright-mcp'), display)),
    };
    for (const application of applications) await measure(bench, drivers, application);
  });
