// format-1/ is a home as the first release wrote it, with its database as SQL. Never edit it: every later
// release must open it. It has no profile, which is Chromium's to keep readable.
import { cpSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../daemon/sdk/index.ts';
import { startAccountSite } from '../support/account-site.ts';
import { startDaemon } from '../support/daemon.ts';

test('a home in format 1 opens whole', async () => {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  cpSync(join(import.meta.dirname, 'format-1'), home, { recursive: true });
  new Database(join(home, 'conifer.db')).exec(readFileSync(join(home, 'conifer.sql'), 'utf8')).close();
  const site = await startAccountSite();
  site.pages['/hello'] = `<button onclick="document.title = this.textContent = 'Greeted'">Hello</button>`;
  const daemon = await startDaemon({ home, config: { network: { host_ports: [site.port] } } });
  onTestFinished(() => daemon.close().finally(site.close));

  const computer = connect({ url: daemon.url, token: 'ct_of-format-1' }).computer('work');
  await expect.poll(() => computer.get()).toMatchObject({ state: 'running', idle_timeout_seconds: 3600 });
  const claim = await daemon.request('GET', `/v1/computers/${(await computer.get()).id}`, {
    token: 'pk_of-format-1',
  });
  expect(claim.json).toMatchObject({ binding_revision: 1, sandbox_id: 'sb-one' });

  const [{ id, filename }] = await computer.artifacts.list();
  expect([filename, await text(await computer.artifacts.stream(id))]).toEqual(['report.txt', 'report\n']);
  expect(await site.whoIs(computer)).toBe('ada');

  const session = await computer.sessions.create({ name: 'notes' });
  const { output } = await session.shell.exec('cat draft.txt; tail -1 /skills/greet/SKILL.md');
  expect(output).toBe('draft\nPress Hello.\n');
  await session.page.navigate(site.url('/hello'));
  await session.skills.run('greet');
  await expect.poll(() => session.tabs.list()).toMatchObject([{ title: 'Greeted' }]);
});
