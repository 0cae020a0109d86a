import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Bench, timed } from './bench.ts';
import { megabytes, onStage } from './stage.ts';

const run = promisify(execFile);
const GIB = 2 ** 30;

export default (bench: Bench) =>
  onStage(async ({ daemon, computer }) => {
    const session = await computer.sessions.create({ name: 'files', browser: false });
    const [source, copy] = [join(daemon.home, 'source'), join(daemon.home, 'copy')];
    await run('dd', ['if=/dev/urandom', `of=${source}`, 'bs=1M', 'count=1024']);
    const cp = async (...paths: string[]) => assert.equal((await daemon.cli(['cp', ...paths])).code, 0);
    const makingCopy = (work: () => Promise<unknown>) => async () => {
      const ms = await timed(work);
      assert.equal(statSync(copy).size, GIB);
      rmSync(copy);
      return ms;
    };
    const other = makingCopy(() => run('cp', ['--reflink=never', source, copy]));
    const before = megabytes(daemon.process.pid, 'status', 'VmHWM');

    await bench.compare({ work: '1 GiB file in', baseline: '`cp`', target: 3 }, 5, {
      async conifer() {
        await session.shell.exec('rm -f big');
        return timed(() => cp(source, 'bench/files:big'));
      },
      other,
    });
    await bench.compare({ work: '1 GiB file out', baseline: '`cp`', target: 3 }, 5, {
      conifer: makingCopy(() => cp('bench/files:big', copy)),
      other,
    });
    const after = megabytes(daemon.process.pid, 'status', 'VmHWM');
    bench.add(
      { work: "Daemon's peak memory after those", baseline: 'Before them', unit: 'MB' },
      [after],
      [before],
    );
  });
