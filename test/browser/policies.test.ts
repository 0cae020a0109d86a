import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findChromium } from '../../daemon/runtime/bubblewrap/chromium.ts';
import { startDaemon } from '../support/daemon.ts';

test('a browser that looks for its policies somewhere else is refused', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  chmodSync(dir, 0o755);
  const chromium = join(dir, 'browser');
  const hidden = '--tmpfs /etc/chromium --tmpfs /etc/opt';
  writeFileSync(chromium, `#!/bin/sh\nexec bwrap --dev-bind / / ${hidden} ${findChromium()} "$@"\n`, {
    mode: 0o755,
  });
  const daemon = await startDaemon({ config: { runtime: 'bubblewrap', bubblewrap: { chromium } } });
  onTestFinished(() => daemon.close().finally(() => rmSync(dir, { recursive: true })));

  await expect(daemon.conifer.computers.create()).rejects.toMatchObject({
    slug: 'runtime-unavailable',
    message: expect.stringContaining("does not read Conifer's policies"),
  });
});
