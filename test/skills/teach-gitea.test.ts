// Six office jobs, each taught in the console with no YAML, and then run on other data.
import { afterAll, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startGitea } from '../support/gitea.ts';
import { startSite } from '../support/site.ts';
import { launchOwnBrowser } from '../support/viewer.ts';
import { saying, teacherAt } from './teacher.ts';

const [gitea, site, browser] = await Promise.all([startGitea(), startSite(), launchOwnBrowser()]);
const daemon = await startDaemon({ config: { network: { host_ports: [gitea.port, site.port] } } });
const computer = await daemon.conifer.computers.create({ name: 'work' });
const setting = { browser, daemon, computer };
afterAll(async () => {
  await Promise.all([browser.close(), daemon.close(), gitea.close()]);
  site.close();
});

const { page } = await computer.sessions.create({ url: gitea.url('/user/login') });
await page.fill({ selector: '#user_name' }, gitea.user);
await page.fill({ selector: '#password' }, gitea.password, { submit: true });

async function repository(name, titles = [], body = '') {
  await gitea.api('POST', '/user/repos', { name, auto_init: true });
  const api = (method, path, sent = undefined) => gitea.api(method, `/repos/ada/${name}${path}`, sent);
  const add = async (more) => {
    for (const title of more) await api('POST', '/issues', { title, body });
  };
  await add(titles);
  const titlesOf = async (state) =>
    (await api('GET', `/issues?state=${state}&limit=50`)).map(({ title }) => title).sort();
  return { api, add, titlesOf, url: (path = '/issues') => gitea.url(`/ada/${name}${path}`) };
}

const chores = (count) => Array.from({ length: count }, (_, index) => `Water bed ${index}`);
const FIRST_TITLE = '#issue-list .issue-title';

test("returns a paged list's rows, and one total", async () => {
  const repo = await repository('lists', chores(3));
  const teacher = await teacherAt(setting, repo.url());
  await teacher.pointAt('Return this table', FIRST_TITLE);
  await teacher.panel.getByLabel('Name of issue-title').fill('Subject');
  await teacher.panel.getByLabel('Call it').fill('issues');
  await teacher.keep();
  await teacher.pointAt('Return this value', saying('a.item', '3 Open'));
  await teacher.panel.getByLabel('Call it').fill('total');
  await teacher.keep();
  const run = await teacher.finish('list-issues');

  await repo.add(chores(22).map((title) => `${title} again`));
  const { data } = await run();
  expect(data.issues.map(({ Subject }) => Subject).sort()).toEqual(await repo.titlesOf('open'));
  expect(data.total).toBe('25 Open');
});

test('closes every issue with a word, over several pages, and none when there is none', async () => {
  const repo = await repository('words', ['Fix the gate', 'An urgent leak', 'Mow']);
  const teacher = await teacherAt(setting, repo.url());
  await teacher.pointAt('For each of these', FIRST_TITLE);
  await teacher.panel.getByLabel('Value').fill('urgent');
  await teacher.panel.getByText('1 of 3 rows').waitFor();
  await teacher.keep();
  await teacher.click('.issue-checkbox[data-issue-id]:is(#issue-list > :nth-child(2) *)');
  await teacher.click(saying('button.issue-action', 'Close'));
  await teacher.until(`document.querySelectorAll('${FIRST_TITLE}').length === 2`);
  const run = await teacher.finish('close-issues');

  await repo.add(['Old rake', 'Old rake', 'Goldfish', ...chores(19), 'The old shed']);
  await run({ word: 'old' });
  const closed = ['An urgent leak', 'Old rake', 'Old rake', 'The old shed'];
  expect(await repo.titlesOf('closed')).toEqual(closed);
  expect(await run({ word: 'old' })).toMatchObject({ data: { items: [] }, sent: { state: 'nothing' } });
  expect(await repo.titlesOf('closed')).toEqual(closed);
});

test("comments on every issue with a word, and reads each comment back on its issue's page", async () => {
  const repo = await repository('notes', ['An urgent leak', 'Mow', 'Old rake', 'The old shed']);
  const teacher = await teacherAt(setting, repo.url());
  await teacher.pointAt('For each of these', FIRST_TITLE);
  await teacher.panel.getByLabel('Value').fill('urgent');
  await teacher.panel.getByText('1 of 4 rows').waitFor();
  await teacher.keep();
  await teacher.click(saying(FIRST_TITLE, 'An urgent leak'));
  await teacher.scrollTo('#comment-form textarea');
  await teacher.click('#comment-form textarea');
  teacher.type('Seen today');
  await teacher.click('#comment-button');
  await teacher.until(`document.querySelector('.timeline .comment[id^=issuecomment]')`);
  const run = await teacher.finish('note-issues', { 'Seen today': 'note' });

  expect(await run({ word: 'old', note: 'Sell it' })).toMatchObject({
    confirmed: true,
    sent: { commits: 2 },
  });
  const notes = await repo.api('GET', '/issues/comments');
  expect(notes.map(({ body }) => body)).toEqual(['Seen today', 'Sell it', 'Sell it']);
});

test('finds a record by one column, and sets a list, a tick and a date on it', async () => {
  const repo = await repository('records', ['Hose', 'Hose reel', 'Pump'], '- [ ] Approved');
  for (const title of ['Spring', 'Autumn']) await repo.api('POST', '/milestones', { title });
  const teacher = await teacherAt(setting, repo.url());
  await teacher.pointAt('Find one row', FIRST_TITLE);
  await teacher.panel.getByLabel('Ask each run for it as').fill('title');
  await teacher.keep();
  await teacher.click(FIRST_TITLE);
  await teacher.click('.task-list-item input:enabled');
  await expect.poll(async () => (await repo.api('GET', '/issues/3')).body).toContain('[x]');
  await teacher.click('.issue-sidebar-combo:has([name=milestone_id]) .dropdown');
  await teacher.click(saying('.menu .item', 'Spring'));
  await teacher.until(`document.querySelector('.timeline')?.innerText.includes('Spring')`);
  await teacher.scrollTo('[name=deadline]');
  await teacher.click('[name=deadline]');
  await teacher.typeDate('04252031');
  await teacher.click('form:has([name=deadline]) button');
  await teacher.until(`document.querySelector('.timeline')?.innerText.includes('due date')`);
  const run = await teacher.finish('plan-issue', {
    Spring: 'milestone',
    '2031-04-25': 'due',
    true: 'approved',
  });

  await repo.add(chores(2));
  await run({ title: 'Hose', milestone: 'Autumn', due: '2032-01-09', approved: true });
  const [hose, reel] = [await repo.api('GET', '/issues/1'), await repo.api('GET', '/issues/2')];
  expect(hose).toMatchObject({
    body: '- [x] Approved',
    milestone: { title: 'Autumn' },
    due_date: expect.stringMatching(/^2032-01-09/),
  });
  expect(reel).toMatchObject({ body: '- [ ] Approved', milestone: null, due_date: null });
});

test('reads a value in one application, and enters it in another', async () => {
  const repo = await repository('costs');
  const invoice = (total) => `<h1>Invoice</h1><p>Due: <b>$${total}</b>`;
  site.pages['/invoice'] = invoice('1,234.50');
  const teacher = await teacherAt(setting, site.url('/invoice'));
  await teacher.pointAt('Return this value', 'b');
  await teacher.keep();
  await teacher.open(repo.url('/issues/new'));
  await teacher.click('#issue_title');
  teacher.type('1234.50');
  await teacher.click(saying('button', 'Create Issue'));
  await teacher.until(`location.pathname.endsWith('/issues/1')`);
  const run = await teacher.finish('copy-total');

  site.pages['/invoice'] = invoice('20,007.10');
  await run();
  expect(await repo.titlesOf('open')).toEqual(['1234.50', '20007.10']);
});

test('downloads each file newer than a date', async () => {
  const repo = await repository('files');
  const add = (name, day) => {
    const date = `${day}T12:00:00Z`;
    return repo.api('POST', `/contents/in/${name}`, {
      content: btoa(name),
      message: 'Add',
      dates: { author: date, committer: date },
    });
  };
  await add('a.csv', '2020-01-05');
  await add('b.csv', '2020-03-05');
  const teacher = await teacherAt(setting, repo.url('/src/branch/main/in'));
  await teacher.pointAt(
    'For each of these',
    '([...document.querySelectorAll("#repo-files-table relative-time")].at(-1))',
  );
  await teacher.panel.getByLabel('Value').fill('2020-02-01');
  await teacher.panel.getByLabel('Ask each run for it as').fill('since');
  await teacher.keep();
  await teacher.click(saying('#repo-files-table a', 'b.csv'));
  await teacher.click('a[download]');
  await expect
    .poll(async () => (await teacher.session.files.list({ path: 'downloads' })).entries)
    .toHaveLength(1);
  const run = await teacher.finish('download-files');

  await add('c.csv', '2020-04-01');
  await add('d.csv', '2020-04-02');
  await add('e.csv', '2021-01-01');
  const { data } = await run({ since: '2020-04-01' });
  expect(await Promise.all(data.file.map((path) => teacher.session.files.readText(path)))).toEqual([
    'd.csv',
    'e.csv',
  ]);
});

test("select says truly what Gitea's own lists took, and a draft keeps those steps", async () => {
  const repo = await repository('sidebar');
  for (const name of ['bug', 'chore']) await repo.api('POST', '/labels', { name, color: '#336699' });
  for (const title of ['Spring', 'Autumn']) await repo.api('POST', '/milestones', { title });
  const session = await computer.sessions.create({ url: repo.url('/issues/new') });
  await session.skills.startRecording();
  await session.page.fill({ selector: '#issue_title' }, 'Hose');
  for (const [field, value] of [
    ['label_ids', 'bug'],
    ['milestone_id', 'Spring'],
    ['assignee_ids', 'ada'],
  ])
    await session.page.run({
      action: 'select',
      selector: `.issue-sidebar-combo:has([name=${field}]) .dropdown`,
      values: [value],
    });
  await session.page.click({ name: 'Create Issue' });
  const params = { title: 'Hose', label: 'bug', milestone: 'Spring', assignee: 'ada' };
  const draft = await session.skills.finishRecording({ name: 'open-issue', params });
  expect(draft.start).toBe(repo.url('/issues/new'));
  const run = await session.skills.run(
    draft.name,
    { ...params, title: 'Pump', label: 'chore', milestone: 'Autumn' },
    { trial: true },
  );
  expect(run.stopped?.message ?? run.status, draft.steps_yaml).toBe('completed');
  expect(await repo.api('GET', '/issues/2')).toMatchObject({
    labels: [{ name: 'chore' }],
    milestone: { title: 'Autumn' },
    assignee: { login: 'ada' },
  });
});
