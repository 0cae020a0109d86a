// What must hold in the guest. Each check goes through the public API, or reads the guest's own state.
import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import type { ComputerHandle } from '../../daemon/sdk/index.ts';
import type { startAccountSite } from '../../test/support/account-site.ts';
import type { Guest } from './guest.ts';

export const SHELL_LIMITS = { memory_mb: 256, processes: 64 };

export interface Scene {
  guest: Guest;
  site: Awaited<ReturnType<typeof startAccountSite>>;
  computer: ComputerHandle;
}

const SLOW = { timeout_ms: 120_000 };

async function whoIs({ site }: Scene, session: ReturnType<ComputerHandle['session']>) {
  await session.page.navigate(site.url('/who'), SLOW);
  return /user=(\w+)/.exec(site.requests.findLast(({ path }) => path === '/who').headers.cookie)?.[1];
}

/** Stores a skill, an artifact and a sign-in, all named `mark`. */
export async function store({ computer, site }: Scene, mark: string): Promise<void> {
  const session = await computer.sessions.create();
  await session.page.navigate(site.url('/who'), SLOW);
  const files = [
    { path: 'SKILL.md', content: `---\nname: ${mark}\ndescription: Reads the page.\n---\n` },
    { path: 'steps.yaml', content: 'steps:\n  - { action: read, target: { role: heading }, as: title }\n' },
  ];
  // Side by side, so that all three are acknowledged at about the same moment.
  await Promise.all([
    computer.skills.import({ files }).then(() => computer.skills.activate(mark, 1)),
    session.artifacts.upload(`${mark}.txt`, new TextEncoder().encode(mark)),
    session.page.navigate(site.url(`/sign-in?as=${mark}`), SLOW),
  ]);
}

export async function assertStored(scene: Scene, mark: string): Promise<void> {
  const { computer } = scene;
  const session = await computer.sessions.create();
  assert.equal(await whoIs(scene, session), mark);
  assert.deepEqual((await session.skills.run(mark)).outputs, { title: 'Who' });
  const artifact = (await computer.artifacts.list()).find(({ filename }) => filename === `${mark}.txt`);
  assert.equal(await text(await computer.artifacts.stream(artifact?.id ?? 'missing')), mark);
  await session.destroy({ clean: true });
}

export async function assertIsolation(scene: Scene, runtime: string): Promise<void> {
  const { computer, site } = scene;
  const [a, b] = [await computer.sessions.create(), await computer.sessions.create()];
  const sh = async (session: typeof a, command: string) =>
    (await session.shell.exec(command, { timeoutMs: 300_000 })).output.trim();

  await a.page.navigate(site.url('/sign-in?as=shared'), SLOW);
  assert.equal(await whoIs(scene, b), 'shared');
  const [tab] = await a.tabs.list();
  assert.deepEqual([tab?.title, (await b.tabs.list()).map(({ title }) => title)], ['Signed in', ['Who']]);
  await assert.rejects(b.tabs.close(tab?.target_id ?? ''), { slug: 'tab-not-found' });

  await a.files.write('only-a.txt', 'private');
  const search =
    'find / \\( -path /proc -o -path /sys -o -path /usr \\) -prune -o -name only-a.txt -print 2>/dev/null';
  assert.match(await sh(a, search), /only-a.txt/);
  assert.equal(await sh(b, search), '');

  const allocate = (mb: number) => `python3 -c 'b"x" * (${mb} << 20)' 2>/dev/null; echo "status $?"`;
  assert.match(await sh(a, allocate(64)), /status 0$/);
  // 137 is the cgroup's kill. A limit for each process would give Python a MemoryError.
  assert.match(await sh(a, allocate(SHELL_LIMITS.memory_mb * 2)), /status 137$/);
  await a.files.write('forks.py', FORKS);
  const forks = Number(await sh(a, 'python3 forks.py'));
  assert.ok(forks > 10 && forks < SHELL_LIMITS.processes, `${forks} processes could be started`);

  const fetchPort = (port: number) =>
    `curl -s -o /dev/null -m 20 host.internal:${port}/who; echo "status $?"`;
  assert.equal(await sh(b, fetchPort(site.port)), 'status 0');
  assert.equal(await sh(b, fetchPort(7420)), 'status 7');
  await assertConfinement(scene, runtime, await sh(b, 'cat /proc/self/attr/current'));
  for (const session of [a, b]) await session.destroy({ clean: true });
}

const FORKS = `import os, signal
children = []
try:
    while len(children) < 200:
        children.append(os.fork() or signal.pause())
except OSError:
    pass
for child in children:
    os.kill(child, 9)
    os.waitpid(child, 0)
print(len(children))
`;

async function assertConfinement({ guest }: Scene, runtime: string, shellProfile: string): Promise<void> {
  const renderer = await guest.sh('pgrep -nf -- --type=renderer');
  const browser = await guest.sh('pgrep -of -- "^[^ ]*chromium .*--remote-debugging-pipe"');
  const filters = async (pid: string) =>
    Number(await guest.sh(`awk '/^Seccomp_filters/ { print $2 }' /proc/${pid}/status`));
  assert.ok((await filters(renderer)) > (await filters(browser)), "Chromium's own seccomp filter is on");
  for (const namespace of ['user', 'pid', 'net']) {
    const links = await guest.sh(`readlink /proc/{${renderer},${browser}}/ns/${namespace}`);
    assert.equal(new Set(links.split('\n')).size, 2, `a renderer has a ${namespace} namespace of its own`);
  }

  const rules = await guest.sh(`nsenter --target ${browser} --net nft list table inet conifer`);
  for (const rule of [
    /hook output .*policy drop/,
    /hook input .*policy drop/,
    /169\.254\.0\.0\/16/,
    /10\.0\.2\.15/,
  ])
    assert.match(rules, rule);

  if (runtime !== 'docker') return;
  assert.equal(await guest.sh(`cat /proc/${browser}/attr/current`), 'conifer-desktop (enforce)');
  assert.equal(shellProfile, 'docker-default (enforce)');
}
