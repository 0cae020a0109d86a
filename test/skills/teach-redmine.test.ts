// The same five jobs in a second application, which speaks Japanese. It runs where scripts/apps has installed Redmine.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startRedmine } from '../apps/redmine.ts';
import { startDaemon } from '../support/daemon.ts';
import { startGitea } from '../support/gitea.ts';
import { TOOLS } from '../support/tools.ts';
import { launchOwnBrowser } from '../support/viewer.ts';
import { saying, teacherAt } from './teacher.ts';

describe.runIf(existsSync(join(TOOLS, 'redmine')))('taught in Redmine, a skill', () => {
  let redmine;
  let gitea;
  const setting = {};
  beforeAll(async () => {
    [redmine, gitea, setting.browser] = await Promise.all([startRedmine(), startGitea(), launchOwnBrowser()]);
    setting.daemon = await startDaemon({ config: { network: { host_ports: [redmine.port, gitea.port] } } });
    setting.computer = await setting.daemon.conifer.computers.create({ name: 'work' });
    const { page } = await setting.computer.sessions.create();
    for (const [app, path, user] of [
      [redmine, '/login', '#username'],
      [gitea, '/user/login', '#user_name'],
    ]) {
      await page.navigate(app.url(path));
      await page.fill({ selector: user }, app.user);
      await page.fill({ selector: '#password' }, app.password, { submit: true });
    }
  });
  afterAll(() => Promise.all([redmine, gitea, setting.browser, setting.daemon].map((each) => each?.close())));

  async function project(name, subjects = []) {
    await redmine.api('POST', '/projects.json', { project: { name, identifier: name } });
    const add = async (more) => {
      for (const subject of more)
        await redmine.api('POST', '/issues.json', {
          issue: { project_id: name, subject, estimated_hours: 2 },
        });
    };
    await add(subjects);
    const issues = async () =>
      (await redmine.api('GET', `/issues.json?project_id=${name}&status_id=*&limit=100&sort=id`)).issues;
    return { add, issues, url: (path = '/issues') => redmine.url(`/projects/${name}${path}`) };
  }
  const chores = (count) => Array.from({ length: count }, (_, index) => `水やり ${index}`);
  const EDIT = '#content > .contextual a.icon-edit';

  async function chooseNext(teacher, list) {
    await teacher.click(`label[for=${list}]`);
    await teacher.until(`document.activeElement.id === '${list}'`);
    teacher.press('ArrowDown');
  }

  async function save(teacher) {
    await teacher.scrollTo('#issue-form [name=commit]');
    await teacher.click('#issue-form [name=commit]');
    await teacher.until(`document.querySelector('#flash_notice')`);
  }

  test("returns a paged list's rows, and one total", async () => {
    const { add, issues, url } = await project('lists', chores(3));
    const teacher = await teacherAt(setting, url('/issues?set_filter=1&t[]=estimated_hours'));
    await teacher.pointAt('Return this table', 'td.subject');
    await teacher.keep();
    await teacher.pointAt('Return this value', '.query-totals .value');
    await teacher.panel.getByLabel('Call it').fill('hours');
    await teacher.keep();
    const run = await teacher.finish('list-issues');

    await add(chores(24));
    const { data } = await run();
    expect(data.rows.map((row) => [row['#'], row.題名]).reverse()).toEqual(
      (await issues()).map(({ id, subject }) => [id, subject]),
    );
    expect(data.hours).toMatch(/^54[.:]00$/);
  });

  test('raises every issue with a word, over several pages, and none when there is none', async () => {
    const { add, issues, url } = await project('words', ['門の修理', '至急の水漏れ', '芝刈り']);
    const teacher = await teacherAt(setting, url());
    await teacher.pointAt('For each of these', 'td.subject');
    await teacher.panel.getByLabel('Value').fill('至急');
    await teacher.keep();
    await teacher.click(saying('td.subject a', '至急の水漏れ'));
    await teacher.click(EDIT);
    await chooseNext(teacher, 'issue_priority_id');
    await save(teacher);
    await teacher.pointAt('This shows that it worked', '#flash_notice');
    await teacher.keep();
    const run = await teacher.finish('raise-issues');

    await add(['古い熊手', ...chores(25), '小屋が古い']);
    await run({ word: '古い' });
    expect((await run({ word: '新しい' })).sent.state).toBe('nothing');
    const raised = (await issues()).filter(({ priority }) => priority.name === '高め');
    expect(raised.map(({ subject }) => subject)).toEqual(['至急の水漏れ', '古い熊手', '小屋が古い']);
  });

  test('finds a record by one column, and sets a list, a tick and a date on it', async () => {
    const { issues, url } = await project('records', ['ホース', 'ホース巻き', 'ポンプ']);
    const teacher = await teacherAt(setting, url());
    await teacher.pointAt('Find one row', 'td.subject');
    await teacher.keep();
    await teacher.click('td.subject a');
    await teacher.click(EDIT);
    await teacher.click('#issue_is_private');
    await chooseNext(teacher, 'issue_priority_id');
    await teacher.click('label[for=issue_due_date]');
    await teacher.typeDate('04252091');
    await save(teacher);
    const run = await teacher.finish('plan-issue', {
      高め: 'priority',
      '2091-04-25': 'due',
      true: 'private',
    });

    await run({ wanted: 'ホース', priority: '低め', due: '2092-01-09', private: true });
    expect(await issues()).toMatchObject([
      { priority: { name: '低め' }, due_date: '2092-01-09', is_private: true },
      { priority: { name: '通常' }, due_date: null, is_private: false },
      { priority: { name: '高め' } },
    ]);
  });

  test('reads a value in one application, and enters it in another', async () => {
    const { issues, url } = await project('copies');
    await gitea.api('POST', '/user/repos', {
      name: 'garden',
      description: 'Hoses and pumps',
      auto_init: true,
    });
    const teacher = await teacherAt(setting, gitea.url('/ada/garden'));
    await teacher.pointAt('Return this value', '.repo-description');
    await teacher.keep();
    await teacher.open(url('/issues/new'));
    await teacher.click('#issue_subject');
    teacher.type('Hoses and pumps');
    await save(teacher);
    const run = await teacher.finish('copy-description');

    await gitea.api('PATCH', '/repos/ada/garden', { description: 'Rakes & "spades"' });
    await run();
    expect((await issues()).map(({ subject }) => subject)).toEqual(['Hoses and pumps', 'Rakes & "spades"']);
  });

  test('downloads each file newer than a date', async () => {
    const { url } = await project('files');
    const add = async (filename, day) => {
      const headers = {
        authorization: `Basic ${btoa(`${redmine.user}:${redmine.password}`)}`,
        'content-type': 'application/octet-stream',
      };
      const { upload } = await (
        await fetch(redmine.hostUrl(`/uploads.json?filename=${filename}`), {
          method: 'POST',
          headers,
          body: filename,
        })
      ).json();
      await redmine.api('POST', '/projects/files/files.json', { file: { token: upload.token, filename } });
      // The API can't say when a file was added.
      const data = new Database(redmine.database);
      data
        .prepare('update attachments set created_on = ? where filename = ?')
        .run(`${day} 12:00:00`, filename);
      data.close();
    };
    await add('a.zip', '2020-01-05');
    await add('b.zip', '2020-03-05');
    const teacher = await teacherAt(setting, url('/files'));
    await teacher.pointAt('For each of these', 'td.created_on');
    await teacher.panel.getByLabel('Value').fill('2020-02-01');
    await teacher.panel.getByLabel('Ask each run for it as').fill('since');
    await teacher.keep();
    await teacher.click('tr.file:last-child a.icon-download');
    await expect
      .poll(async () => (await teacher.session.files.list({ path: 'downloads' }).catch(() => {}))?.entries)
      .toHaveLength(1);
    const run = await teacher.finish('download-files');

    for (const [name, day] of [
      ['c.zip', '2020-04-01'],
      ['d.zip', '2020-04-02'],
      ['e.zip', '2021-01-01'],
    ])
      await add(name, day);
    const { data } = await run({ since: '2020-04-01' });
    expect(await Promise.all(data.file.map((path) => teacher.session.files.readText(path)))).toEqual([
      'd.zip',
      'e.zip',
    ]);
  });
});
