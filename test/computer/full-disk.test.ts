import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startAccountSite } from '../support/account-site.ts';
import { startDaemon } from '../support/daemon.ts';

// Only root can mount a small disk for the home.
test.runIf(process.getuid() === 0)(
  'a full disk gives a clear error, loses nothing, and can be freed',
  async () => {
    const disk = mkdtempSync(join(tmpdir(), 'conifer-test-'));
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=96m', 'tmpfs', disk]);
    const site = await startAccountSite();
    const config = { network: { host_ports: [site.port] }, limits: { min_free_disk_mb: 4 } };
    const daemon = await startDaemon({ config, home: mkdtempSync(join(disk, 'home-')) });
    onTestFinished(async () => {
      await daemon.stop();
      site.close();
      execFileSync('umount', ['--lazy', disk]);
      rmdirSync(disk);
    });
    const computer = await daemon.conifer.computers.create({ name: 'work' });
    await site.signIn(computer, 'ada');
    const session = await computer.sessions.create({ browser: false });
    await session.files.write('notes.txt', 'before');
    const { id } = await session.artifacts.upload('report.txt', 'report');

    const ballast = join(disk, 'ballast');
    const megabyte = 'x'.repeat(2 ** 20);
    const fill = () =>
      spawnSync('dd', ['if=/dev/zero', `of=${ballast}`, 'bs=4k', 'oflag=append', 'conv=notrunc']);
    const calls = [
      () => session.files.write('notes.txt', megabyte),
      () => session.artifacts.upload('more.txt', megabyte),
      () => daemon.conifer.keys.create(),
      () => computer.sessions.create(),
      () => daemon.conifer.computers.create(),
    ];
    for (const call of calls) {
      fill();
      await expect(call(), String(call)).rejects.toMatchObject({ slug: 'storage-exhausted', status: 507 });
    }
    expect(await session.files.readText('notes.txt')).toBe('before');
    expect(await daemon.stop()).toBe(0);

    fill();
    await expect(daemon.start()).rejects.toThrow('Free a few megabytes');
    rmSync(ballast);
    await daemon.start();
    await computer.start();
    expect(await site.whoIs(computer)).toBe('ada');
    expect((await computer.artifacts.list()).map((artifact) => artifact.id)).toEqual([id]);
    expect(await daemon.conifer.computers.list()).toHaveLength(1);

    // What frees room must work without any.
    const again = await computer.sessions.create({ browser: false });
    const large = await again.artifacts.upload('large.txt', megabyte);
    await again.files.write('large.txt', megabyte);
    for (const free of [
      () => computer.artifacts.delete(large.id),
      () => computer.stop(),
      () => computer.delete(),
    ]) {
      fill();
      await free();
    }
    expect(await daemon.conifer.computers.list()).toEqual([]);
  },
);
