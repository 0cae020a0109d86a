import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { BrowserType } from 'playwright-core';
import { DISABLED_FEATURES } from '../../daemon/browser/chromium.ts';
import { attach } from './cdp-client.ts';

/** Where `scripts/bench` installed the pinned baselines. */
export const BASELINES = join(process.env.CONIFER_BENCH_BASELINES ?? '', 'node_modules');
export const CHROMIUM = execFileSync('sh', ['-c', 'command -v chromium || command -v google-chrome'])
  .toString()
  .trim();

/** As in a Computer. Xvfb has no GPU, and emulating one would slow the baseline. */
export const FLAGS = ['--disable-gpu', '--host-resolver-rules=MAP host.internal 127.0.0.1'];

/** What one would use without Conifer: the same Chromium, headed on an X server that already runs, under Playwright. */
export async function plainBrowsers() {
  const { chromium }: { chromium: BrowserType } = createRequire(`${BASELINES}/`)('playwright-core');
  const dir = mkdtempSync(join(tmpdir(), 'conifer-bench-'));
  const x = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp'], {
    stdio: 'pipe',
  });
  const display = `:${String((await once(x.stdout, 'data'))[0]).trim()}`;
  const plain = {
    display,
    profile: (name: string) => join(dir, name),
    /** A name's profile is kept between launches, as a Computer's is. */
    launch: (name: string, args: string[] = []) =>
      chromium.launchPersistentContext(join(dir, name), {
        executablePath: CHROMIUM,
        headless: false,
        viewport: { width: 1280, height: 800 },
        env: { ...process.env, DISPLAY: display },
        args: [...FLAGS, `--disable-features=${DISABLED_FEATURES.join()}`, ...args],
      }),
    /** With the barest client on its page, through Chromium's own debugging port. */
    async launchBare(name: string) {
      const context = await plain.launch(name, ['--remote-debugging-port=0']);
      const [port, path] = readFileSync(join(dir, name, 'DevToolsActivePort'), 'utf8').split('\n');
      return { context, page: await attach(`ws://127.0.0.1:${port}${path}`), close: () => context.close() };
    },
    close() {
      x.kill();
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return plain;
}
