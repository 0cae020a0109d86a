// The three ways to work a page that are compared. Each has a headed Chromium of its own.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { SessionHandle } from '../../daemon/sdk/index.ts';
import { BASELINES, CHROMIUM, FLAGS } from './plain-browser.ts';

/** Each call resolves with the text that an agent would read. */
export interface Driver {
  open(url: string): Promise<string>;
  snapshot(): Promise<string>;
  click(ref: string): Promise<string>;
  fill(ref: string, text: string): Promise<string>;
  close(): Promise<unknown>;
}

/** It opens an address, fills a field if it has a text, and otherwise clicks. */
export interface Act {
  url?: string;
  ref?: string;
  text?: string;
}

export interface Batcher {
  /** Does these in the tool's best way. It then waits for the text, or else gives its shortest answer that shows the controls. */
  batch(acts: Act[], awaited?: string): Promise<string>;
  close(): Promise<unknown>;
}

async function callTool(client: Client, name: string, input: Record<string, unknown>): Promise<string> {
  const { content, isError } = await client.callTool({ name, arguments: input });
  const text = (content as { text: string }[]).map((part) => part.text).join('\n');
  if (isError) throw new Error(text);
  return text;
}

const textOf = ({ text }: { text: string }) => text;

/** The ref on the first line that matches, or on its parent if that line is only text. */
export function refIn(snapshot: string, line: RegExp): string | undefined {
  const lines = snapshot.split('\n');
  const upToIt = lines.slice(0, lines.findIndex((each) => line.test(each)) + 1);
  return upToIt
    .join()
    .match(/(?<=ref=)\w+/g)
    ?.at(-1);
}

export function conifer({ page }: SessionHandle, report: boolean): Driver {
  return {
    open: (url) => page.navigate(url).then(textOf),
    async snapshot() {
      let whole = '';
      for (let part: number | undefined = 1; part; ) {
        const { text, next_part } = await page.snapshot({ part });
        whole += `${text}\n`;
        part = next_part;
      }
      return whole;
    },
    click: (ref) => page.click(ref, { report }).then(textOf),
    fill: (ref, text) => page.fill(ref, text, { report }).then(textOf),
    close: async () => {},
  };
}

export async function coniferMcp(daemon: { url: string; key: string }, { info }: SessionHandle) {
  const client = new Client({ name: 'bench', version: '1' });
  const address = new URL(`/computers/bench/v1/sessions/${info.name}/mcp`, daemon.url);
  const requestInit = { headers: { authorization: `Bearer ${daemon.key}` } };
  await client.connect(new StreamableHTTPClientTransport(address, { requestInit }));
  const act = (steps: object[]) => callTool(client, 'act', { steps });
  /** A request that the site refuses ends the steps, as MediaWiki's for a draft may. An agent reads why, and goes on. */
  const actOn = (steps: object[], awaited?: string): Promise<string> =>
    act(steps).catch(async ({ message }) => {
      const [, step] = /^change-not-made: Step (\d+)/.exec(message) ?? assert.fail(message);
      return awaited && message.includes(awaited)
        ? message
        : message + (await actOn(steps.slice(Number(step) - 1), awaited));
    });
  return {
    act,
    batch: (acts: Act[], text?: string) =>
      actOn(
        [
          ...acts.map((act) => ({ action: act.url ? 'navigate' : act.text ? 'fill' : 'click', ...act })),
          text ? { action: 'wait', text, report: false } : { action: 'snapshot', controls: true },
        ],
        text,
      ),
    close: () => client.close(),
  };
}

/** It would click where the button of a dialog that is still opening was. */
const STILL = 'wait --fn "!document.getAnimations().some((each) => each.playState === `running`)"';

/** Its native binary, without the Node.js launcher. */
export function agentBrowser(home: string, display: string): Driver & Batcher {
  const binary = join(BASELINES, `agent-browser/bin/agent-browser-linux-${process.arch}`);
  chmodSync(binary, 0o755);
  mkdirSync(home);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    DISPLAY: display,
    AGENT_BROWSER_DEFAULT_TIMEOUT: '10000',
    AGENT_BROWSER_HEADED: 'true',
    AGENT_BROWSER_EXECUTABLE_PATH: CHROMIUM,
    AGENT_BROWSER_ARGS: ['--no-sandbox', ...FLAGS].join(),
  };
  const run = async (...args: string[]) => (await promisify(execFile)(binary, args, { env })).stdout;
  return {
    open: (url) => run('open', url),
    snapshot: () => run('snapshot'),
    batch: (acts, awaited) =>
      run(
        'batch',
        '--bail',
        ...acts.flatMap(({ url, ref, text }, index) =>
          url
            ? `open ${url}`
            : text
              ? `fill @${ref} "${text}"`
              : [...(index ? [STILL] : []), `click @${ref}`],
        ),
        awaited ? `wait --text "${awaited}"` : 'snapshot --interactive',
      ),
    click: (ref) => run('click', `@${ref}`),
    fill: (ref, text) => run('fill', `@${ref}`, text),
    close: () => run('close'),
  };
}

export async function playwrightMcp(home: string, display: string): Promise<Driver & Batcher> {
  mkdirSync(home);
  const config = join(home, 'config.json');
  writeFileSync(config, JSON.stringify({ browser: { launchOptions: { args: FLAGS } } }));
  const terse = ['--config', config, '--codegen', 'none', '--snapshot-mode', 'none'];
  const flags = ['--timeout-settle', '0', '--isolated', '--no-sandbox', '--executable-path', CHROMIUM];
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [join(BASELINES, '@playwright/mcp/cli.js'), ...flags, ...terse, '--viewport-size', '1280x800'],
      // In /tmp it would leave a directory that keeps the next user's run from starting.
      env: { HOME: home, TMPDIR: home, DISPLAY: display },
      cwd: home,
    }),
  );
  const call = (name: string, input = {}) => callTool(client, `browser_${name}`, input);
  return {
    open: (url) => call('navigate', { url }),
    snapshot: () => call('snapshot'),
    async batch(acts, awaited) {
      const lines = acts.map(({ url, ref, text }) =>
        url ? `goto('${url}')` : `locator('aria-ref=${ref}').${text ? `fill('${text}')` : 'click()'}`,
      );
      if (awaited) lines.push(`getByText('${awaited}').first().waitFor()`);
      const code = `async (page) => { ${lines.map((line) => `await page.${line};`).join(' ')} }`;
      return (
        (lines.length ? await call('run_code_unsafe', { code }) : '') +
        (awaited ? '' : await call('snapshot'))
      );
    },
    click: (target) => call('click', { target }),
    fill: (target, text) => call('type', { target, text }),
    close: () => call('close').finally(() => client.close()),
  };
}
