import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { startDaemon } from '../../test/support/daemon.ts';
import { startGitea } from '../../test/support/gitea.ts';

interface Options {
  rows: number;
  kills: number;
  sessions: number;
}

const REVOCATIONS = 2;

/** Opens an issue in Gitea for each row, while the daemon is killed and the sign-in revoked. */
export async function soakBatch({ rows, kills, sessions }: Options) {
  const gitea = await startGitea();
  const daemon = await startDaemon({ config: { log_level: 'info', network: { host_ports: [gitea.port] } } });
  try {
    await gitea.api('POST', '/user/repos', { name: 'garden' });
    const computer = await daemon.conifer.computers.create({ name: 'work' });
    const account = {
      username: gitea.user,
      value: gitea.password,
      origins: [gitea.url()],
      url: gitea.url('/user/login'),
    };
    await computer.vault.set('git', { type: 'password', ...account });
    await computer.vault.signIn('git');
    const teacher = await computer.sessions.create({ url: gitea.url('/ada/garden/issues/new') });
    await teacher.skills.startRecording();
    await teacher.page.fill({ label: 'Title' }, 'Hose leaks');
    await teacher.page.click({ role: 'button', name: 'Create Issue' });
    await teacher.skills.finishRecording({ name: 'open-issue', params: { title: 'Hose leaks' } });
    await teacher.destroy();
    await computer.skills.activate('open-issue', 1);

    const titles = Array.from({ length: rows }, (_, index) => `Plant tree number ${index + 1}.`);
    const began = Date.now();
    const { id } = await computer.batches.start({
      skill: 'open-issue',
      content: ['title', ...titles].join('\n'),
      sessions,
    });
    const upsets = kills + REVOCATIONS;
    for (let upset = 1; upset <= upsets; upset++) {
      for (;;) {
        const { state, counts } = await computer.batches.get(id);
        if (state !== 'running' || rows - (counts.queued ?? 0) >= (rows * upset) / (upsets + 1)) break;
        await delay(200);
      }
      if (upset % Math.floor(upsets / REVOCATIONS) === 1) {
        // Gitea's own sign-out ends the session on its server, while the rows go on.
        const session = await computer.sessions.create({ url: gitea.url('/') });
        await session.page.click({ selector: '.navbar-avatar, #navbar .dropdown:has(img.avatar)' });
        await session.page.click({ name: 'Sign Out' });
        await session.destroy({ clean: true });
      } else {
        await daemon.stop('SIGKILL');
        await daemon.start();
        await computer.start();
      }
      process.stderr.write(`${upset}/${upsets} ${JSON.stringify((await computer.batches.get(id)).counts)}\n`);
    }
    const { state, counts, reason } = await computer.batches.wait(id);
    const seconds = Math.round((Date.now() - began) / 1000);

    const made = new Map<string, number>();
    for (let page = 1; page <= rows / 50 + 2; page++)
      for (const { title } of await gitea.api('GET', `/repos/ada/garden/issues?limit=50&page=${page}`))
        made.set(title, (made.get(title) ?? 0) + 1);
    const results = (await text(await computer.batches.results(id, 'jsonl')))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const faults = results.flatMap(({ values: { title }, state, sent }) => {
      const times = made.get(title) ?? 0;
      const fits =
        state === 'unknown'
          ? times <= 1
          : times === Number(state === 'completed' || sent?.state === 'committed');
      return fits ? [] : `"${title}" is ${state}, and Gitea has it ${times} times`;
    });
    if (state !== 'ended' || results.length !== rows)
      faults.push(`The batch is ${state} with ${results.length} rows: ${reason}`);
    if ((counts.unknown ?? 0) > sessions * kills) faults.push(`${counts.unknown} rows are unknown`);
    const reasons = results.flatMap((row) =>
      row.state === 'completed' ? [] : `${row.state}: ${row.reason}`,
    );
    return { rows, seconds, counts, reasons: [...new Set(reasons)].slice(0, 10), faults };
  } finally {
    await daemon.close();
    await gitea.close();
  }
}
