import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { BrowserType } from 'playwright-core';
import { DISABLED_FEATURES } from '../../daemon/browser/chromium.ts';

/** Where `scripts/bench` installed the pinned baselines. */
export const BASELINES = join(process.env.CONIFER_BENCH_BASELINES ?? '', 'node_modules');
export const CHROMIUM = execFileSync('sh', ['-c', 'command -v chromium || command -v google-chrome'])
  .toString()
  .trim();

/** What one would use without Conifer: the same Chromium, headed on an X server that already runs, under Playwright. */
export async function plainBrowsers() {
  const { chromium }: { chromium: BrowserType } = createRequire(`${BASELINES}/`)('playwright-core');
  const dir = mkdtempSync(join(tmpdir(), 'conifer-bench-'));
  const x = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp'], {
    stdio: 'pipe',
  });
  const display = `:${String((await once(x.stdout, 'data'))[0]).trim()}`;
  return {
    display,
    profile: (name: string) => join(dir, name),
    /** A name's profile is kept between launches, as a Computer's is. */
    launch: (name: string, args: string[] = []) =>
      chromium.launchPersistentContext(join(dir, name), {
        executablePath: CHROMIUM,
        headless: false,
        viewport: { width: 1280, height: 800 },
        env: { ...process.env, DISPLAY: display },
        // As in a Computer. Xvfb has no GPU, and emulating one would slow the baseline.
        args: ['--disable-gpu', `--disable-features=${DISABLED_FEATURES.join()}`, ...args],
      }),
    close() {
      x.kill();
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
