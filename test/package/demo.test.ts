import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';

test("the demo shows a shared sign-in, and a second run leaves its sessions' files", async () => {
  const daemon = await startDaemon();
  onTestFinished(() => daemon.close());
  const env = { CONIFER_HOME: daemon.home };
  const demo = () => promisify(execFile)(process.execPath, ['scripts/demo/run.mjs'], { env });
  const { files } = daemon.conifer.computer('demo').session('first');

  expect((await demo()).stdout).toContain('in a window of its own and sees "Signed in as Ada"');
  await files.write('notes.txt', 'mine');
  await demo();
  expect(await files.readText('notes.txt')).toBe('mine');
});
