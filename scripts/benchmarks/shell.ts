import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CLI } from '../../test/support/daemon.ts';
import { type Bench, quiet, timed } from './bench.ts';
import { onStage } from './stage.ts';

// Node reads that file of certificates as it starts, which would hide the CLI's own time.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

const spawning =
  (command: string, ...args: string[]) =>
  () =>
    timed(async () =>
      assert.equal((await once(spawn(command, args, { stdio: 'ignore', env }), 'exit'))[0], 0),
    );

export default (bench: Bench) =>
  onStage(async ({ daemon, computer }) => {
    const bash = { baseline: 'Node spawning `bash -c true`' };
    const other = spawning('bash', '-c', 'true');
    await quiet();
    await bench.compare({ work: 'New shell-only session, to its first result', ...bash, target: 10 }, 40, {
      async conifer() {
        const ms = await timed(async () => {
          const session = await computer.sessions.create({ name: 'new', browser: false });
          assert.equal((await session.shell.exec('true')).exit_code, 0);
        });
        await computer.session('new').destroy({ clean: true });
        return ms;
      },
      other,
    });

    const { shell } = await computer.sessions.create({ name: 'shell', browser: false });
    await bench.compare({ work: 'Exec of `true` over the socket', ...bash, target: 1 }, 500, {
      conifer: () => timed(async () => assert.equal((await shell.exec('true')).exit_code, 0)),
      other,
    });

    for (const args of [['--help'], ['exec', 'bench/shell', 'true']]) {
      await bench.compare({ work: `\`conifer ${args[0]}\``, baseline: 'An empty `node`', target: 2 }, 30, {
        conifer: spawning(process.execPath, CLI, '--home', daemon.home, ...args),
        other: spawning(process.execPath, '-e', ''),
      });
    }
  });
