import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { rowsOf, useShop } from './stage.ts';

// Only root can mount a small disk for the home.
const disk = process.getuid() === 0 && mkdtempSync(join(tmpdir(), 'conifer-test-'));
afterAll(() => {
  if (!disk) return;
  execFileSync('umount', ['--lazy', disk]);
  rmdirSync(disk);
});
const stage = useShop(
  async () => ({ limits: { min_free_disk_mb: 0 } }),
  () => {
    if (!disk) return undefined;
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=128m', 'tmpfs', disk]);
    return mkdtempSync(join(disk, 'home-'));
  },
);
beforeEach(() => void Object.assign(stage.shop, { orders: [], hold: async () => {} }));

const trees = () => stage.shop.orders.map(({ tree }) => tree);
const start = (request, { batches } = stage.computer) => batches.start({ skill: 'order', ...request });
const runsDir = async () => join(stage.daemon.home, 'computers', (await stage.computer.get()).id, 'runs');

async function whileStopped(work, config = {}) {
  await stage.daemon.stop();
  await work();
  await stage.daemon.start(config);
  await stage.computer.start();
}

test.runIf(disk)('a batch goes on after the disk was full, and sends each row once', async () => {
  const ballast = join(disk, 'ballast');
  onTestFinished(() => rmSync(ballast, { force: true }));
  // Chromium frees a little now and then, so it is filled again at each order until a write has failed.
  const hasFailed = () => /SQLITE_FULL|ENOSPC/.test(stage.daemon.log);
  const fill = () =>
    hasFailed() ||
    spawnSync('dd', ['if=/dev/zero', `of=${ballast}`, 'bs=4k', 'oflag=append', 'conv=notrunc']);
  // A new log has no room of its own to write into.
  await whileStopped(() => {});
  const names = ['Ash', 'Elm', 'Box'];
  stage.shop.hold = async () => void fill();
  const { id } = await start({ content: rowsOf(...names) });
  await expect.poll(() => trees().length).toBeGreaterThan(0);
  await expect.poll(() => fill() === true).toBe(true);
  rmSync(ballast);
  expect([(await stage.computer.batches.wait(id)).counts, trees()]).toEqual([{ completed: 3 }, names]);
});

test('an export holds the whole Computer, whose import starts nothing unasked and knows the rows that were done', async () => {
  const { computer, daemon } = stage;
  await computer.batches.wait((await start({ content: rowsOf('Fir') })).id);
  await computer.vault.set('shop', {
    type: 'password',
    username: 'ada',
    value: 'hunter22',
    origins: [stage.shop.site.url()],
  });
  await computer.settings.change({ time_zone: 'Asia/Tokyo' });
  await computer.batches.upload('rows.csv', rowsOf('Fir', 'Fig'));
  await computer.webhooks.add({ url: stage.shop.site.hostUrl('/hook') });
  await computer.schedules.set('leap', {
    cron: '0 2 29 2 *',
    batch: { skill: 'order', source: { artifact: 'rows.csv' } },
  });
  const options = { cwd: daemon.home, env: { CONIFER_PASSPHRASE: 'open sesame' } };
  const holds = 'vault entries (1), schedules (1), webhooks (1), artifacts (1)';
  expect((await daemon.cli(['computer', 'export', 'work'], options)).stdout).toContain(holds);
  expect((await daemon.cli(['computer', 'import', 'work.conifer', 'copy'], options)).stdout).toContain(holds);

  const copy = daemon.conifer.computer('copy');
  expect(await copy.settings.get()).toEqual({ time_zone: 'Asia/Tokyo' });
  expect(await copy.schedules.list()).toMatchObject([{ paused: true, next_at: null }]);
  expect(await copy.batches.preview({ skill: 'order', source: { artifact: 'rows.csv' } })).toMatchObject({
    rows: 2,
    done: 1,
  });
  expect(await computer.runs.attention()).toEqual([]);
  await copy.delete();
});

test('a backup that is written over the home waits for a person, which a restart does not', async () => {
  const { batches, schedules, runs } = stage.computer;
  const [dir, backup] = [await runsDir(), mkdtempSync(join(tmpdir(), 'conifer-test-'))];
  const { id } = await start({ content: rowsOf('Oak', 'Yew'), interval_ms: 600_000 });
  await expect.poll(async () => (await batches.get(id)).counts.completed).toBe(1);
  await whileStopped(() => cpSync(dir, backup, { recursive: true }));
  expect((await batches.wait(id)).state).toBe('ended');

  await whileStopped(() => execFileSync('cp', ['-r', `${backup}/.`, dir]));
  rmSync(backup, { recursive: true });
  expect(await batches.wait(id)).toMatchObject({
    state: 'paused',
    reason: expect.stringContaining('restored'),
  });
  expect(await schedules.list()).toMatchObject([{ paused: true }]);
  expect(await runs.attention()).toHaveLength(2);
  expect(trees()).toEqual(['Oak', 'Yew']);
  await batches.cancel(id);
});

test('pruned runs give their room back, and their rows stay done', async () => {
  const { batches } = stage.computer;
  const dir = await runsDir();
  const size = () => readdirSync(dir).reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);
  const names = Array.from({ length: 5000 }, (_, index) => `Tree ${index}`);
  await batches.cancel((await start({ content: rowsOf(...names), dry_run: true })).id);
  const before = size();
  await whileStopped(() => {}, { runs: { retention_days: 0.000001 } });
  await expect.poll(size).toBeLessThan(before / 5);
  expect(await batches.list()).toEqual([]);
  expect((await batches.preview({ skill: 'order', content: rowsOf('Fir', 'Tree 1') })).done).toBe(1);
});

test('a lost database of runs is named', async () => {
  const dir = await runsDir();
  await whileStopped(async () => {
    rmSync(dir, { recursive: true });
    expect((await stage.daemon.cli(['doctor'])).stdout).toContain('runs.db is missing');
  });
  expect((await stage.daemon.conifer.status()).damage).toMatchObject([{ problem: 'is missing' }]);
});
