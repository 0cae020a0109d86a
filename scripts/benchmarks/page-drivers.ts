// The three ways to work a page that are compared. Each has a headed Chromium of its own.
import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { SessionHandle } from '../../daemon/sdk/index.ts';
import { BASELINES, CHROMIUM } from './plain-browser.ts';

/** Each call resolves with the text that an agent would read. */
export interface Driver {
  open(url: string): Promise<string>;
  snapshot(): Promise<string>;
  /** The shortest answer that shows the page's controls. */
  look(): Promise<string>;
  click(ref: string): Promise<string>;
  fill(ref: string, text: string): Promise<string>;
  waitFor(text: string): Promise<string>;
  close(): Promise<unknown>;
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
    look: () => page.snapshot().then(textOf),
    waitFor: (text) => page.wait({ text }).then(textOf),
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

/** Its native binary, without the Node.js launcher. */
export function agentBrowser(home: string, display: string): Driver {
  const binary = join(BASELINES, `agent-browser/bin/agent-browser-linux-${process.arch}`);
  chmodSync(binary, 0o755);
  mkdirSync(home);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    DISPLAY: display,
    AGENT_BROWSER_HEADED: 'true',
    AGENT_BROWSER_EXECUTABLE_PATH: CHROMIUM,
    AGENT_BROWSER_ARGS: '--no-sandbox,--disable-gpu',
  };
  const run = async (...args: string[]) => (await promisify(execFile)(binary, args, { env })).stdout;
  return {
    open: (url) => run('open', url),
    snapshot: () => run('snapshot'),
    look: () => run('snapshot', '--interactive'),
    waitFor: (text) => run('wait', '--text', text),
    click: (ref) => run('click', `@${ref}`),
    fill: (ref, text) => run('fill', `@${ref}`, text),
    close: () => run('close'),
  };
}

export async function playwrightMcp(home: string, display: string): Promise<Driver> {
  mkdirSync(home);
  const flags = ['--timeout-settle', '0', '--isolated', '--no-sandbox', '--executable-path', CHROMIUM];
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [join(BASELINES, '@playwright/mcp/cli.js'), ...flags, '--viewport-size', '1280x800'],
      // In /tmp it would leave a directory that keeps the next user's run from starting.
      env: { HOME: home, TMPDIR: home, DISPLAY: display },
      cwd: home,
    }),
  );
  async function call(name: string, input: Record<string, string> = {}): Promise<string> {
    const { content, isError } = await client.callTool({ name: `browser_${name}`, arguments: input });
    const text = (content as { text: string }[]).map((part) => part.text).join('\n');
    if (isError) throw new Error(text);
    return text;
  }
  return {
    open: (url) => call('navigate', { url }),
    snapshot: () => call('snapshot'),
    look: () => call('snapshot'),
    waitFor: (text) => call('wait_for', { text }),
    click: (target) => call('click', { target }),
    fill: (target, text) => call('type', { target, text }),
    close: () => call('close').finally(() => client.close()),
  };
}
