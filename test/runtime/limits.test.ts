import { afterAll, expect, test } from 'vitest';
import { RUNTIME } from '../support/daemon.ts';
import { openRuntime } from './machines.ts';

const host = await openRuntime({ resources: { shell: { memory_mb: 256, processes: 40 } } });
afterAll(() => host.close());
const machine = await host.start();

test('a shell gets its memory and no more, and is the first to go when the host runs out', async () => {
  const take = (mb) => `python3 -c 'b"x" * (${mb} << 20); print(${mb})' 2>&-`;
  const shown = await machine.run(`exec 2>&-; ${take(100)}; ${take(400)}; cat /proc/self/oom_score_adj`);
  expect(shown).toBe('100\n500');
});

test("files in a shell's memory are limited too", async () => {
  const fill = (file) => `head -c 200M /dev/zero 2>&- >${file}; stat -c %s ${file}; rm ${file}`;
  const shown = await machine.run(['/tmp/f', '/dev/shm/f', '~/f'].map(fill).join('; '));
  expect(shown.split('\n').map((bytes) => Math.round(bytes / 2 ** 20))).toEqual([128, 128, 128]);
});

// Rootless Podman without cgroups can count only a whole Computer's processes.
test.runIf(RUNTIME === 'bubblewrap')(
  'a shell that takes all its processes leaves a neighbour its own',
  async () => {
    const hog = `python3 -c '
import os, signal
for count in range(200):
    try: os.fork() or signal.pause()
    except OSError: break
print(count, flush=True); signal.pause()'`;
    const first = await machine.watch(hog);
    await expect.poll(first.text).toMatch(/^3\d\n/);
    const second = await machine.watch(hog);
    await expect.poll(second.text).toBe(first.text());
  },
);
