import { afterAll, beforeAll, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startGitea } from '../support/gitea.ts';
import { sized } from '../support/size.ts';
import { completed, takeOver } from './stage.ts';

const REPOSITORIES = ['garden', 'garden-shed', 'kitchen'];
const LABELS = ['bug', 'bug report', 'Question', 'help wanted'];

let gitea;
let daemon;
beforeAll(async () => {
  gitea = await startGitea();
  daemon = await startDaemon({ config: { network: { host_ports: [gitea.port] } } });
  for (const [index, name] of REPOSITORIES.entries()) {
    await gitea.api('POST', '/user/repos', { name });
    for (const label of LABELS.slice(0, 2 + index))
      await gitea.api('POST', `/repos/ada/${name}/labels`, {
        name: label,
        color: '#336699',
        description: index ? `For any ${label}` : '',
      });
  }
});
afterAll(async () => {
  await daemon?.close();
  await gitea?.close();
});

const saying = (selector, text) =>
  `([...document.querySelectorAll('${selector}')].find((each) => each.innerText.trim().split(/\\n/)[0] === '${text}'))`;

test('a person teaches opening a labelled issue, and after a restart it runs for others in 3 sessions', {
  timeout: 280_000,
}, async () => {
  const computer = await daemon.conifer.computers.create({ name: 'work' });
  const teacher = await computer.sessions.create();
  await teacher.page.navigate(gitea.url('/user/login'));
  await teacher.page.fill({ selector: '#user_name' }, gitea.user);
  await teacher.page.fill({ selector: '#password' }, gitea.password, { submit: true });
  await teacher.page.navigate(gitea.url('/ada/garden/issues'));

  const person = await takeOver(teacher);
  await person.click(saying('a.button', 'New Issue'));
  await person.click('#issue_title');
  person.type('Hose leaks');
  await person.click('.issue-sidebar-combo:has([name=label_ids]) .dropdown');
  await person.click(saying('.menu .item', 'bug'));
  await person.click('#issue_title');
  await person.click(saying('button', 'Create Issue'));
  await person.until(`location.pathname.endsWith('/issues/1')`);
  await teacher.control.release();

  const goal = 'Open an issue with this title and label in this repository';
  const draft = await teacher.skills.teach({
    goal,
    params: { title: 'Hose leaks', label: 'bug', repository: 'garden' },
  });
  expect(draft).toMatchObject({ name: 'open-issue', warnings: [] });
  await computer.skills.activate(draft.name, draft.version);
  await computer.stop();
  await computer.start();

  const wanted = Array.from({ length: sized(6, 20) }, (_, index) => ({
    title: `Issue ${index}: "żółć" <b>& co</b>`,
    repository: REPOSITORIES[index % 3],
    label: LABELS[index % (2 + (index % 3))],
  }));
  const queue = [...wanted];
  const work = async () => {
    const session = await computer.sessions.create();
    for (let values = queue.shift(); values; values = queue.shift())
      completed(await session.skills.run(draft.name, values));
  };
  await Promise.all([work(), work(), work()]);

  const issues = await gitea.api('GET', '/repos/issues/search?limit=50');
  const made = issues.map(({ title, repository, labels }) => ({
    title,
    repository: repository.name,
    label: labels.map(({ name }) => name).join(),
  }));
  const byTitle = (a, b) => a.title.localeCompare(b.title);
  expect(made.sort(byTitle)).toEqual(
    [{ title: 'Hose leaks', repository: 'garden', label: 'bug' }, ...wanted].sort(byTitle),
  );
});
