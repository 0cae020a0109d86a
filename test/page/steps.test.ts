import { expect, test } from 'vitest';
import { outline, useStage } from './stage.ts';

const stage = useStage();
const FORM = `<h1>New</h1><p>Some prose.</p><label>Title <input></label><label>Due <input type="date"></label>
  <button onclick="log('created'); this.after('Created')">Create</button>`;
const form = (due) => [
  { action: 'navigate', url: stage.site.url(stage.serve(FORM)) },
  { action: 'fill', label: 'Title', text: 'Cedar' },
  { action: 'fill', label: 'Due', text: due },
  { action: 'click', name: 'Create' },
];

test('several steps give one report, and stop at the first failure', async () => {
  const { text, steps_done } = await stage.session.page.act(form('2031-04-25'));
  expect([steps_done, text.match(/Some prose/g).length, text.includes('Created')]).toEqual([4, 1, true]);

  const error = await stage.session.page.act(form('2031-02-31')).catch((error) => error);
  expect(error.extensions.steps_done).toBe(2);
  expect(error.message).toMatch(
    /^Step 3 \(fill\) failed.*Step 4 was not run.*Steps 1 to 2 were done.*"Cedar"/s,
  );
  await expect(
    stage.session.page.act([{ action: 'click', name: 'Create' }, { action: 'fill' }]),
  ).rejects.toMatchObject({ slug: 'invalid-field' });
  expect(await stage.logged()).toEqual([]);
});

test('the CLI takes steps from standard input', async () => {
  const input = JSON.stringify(form('2031-04-25'));
  const { stdout } = await stage.daemon.cli(['page', 'act', `work/${stage.session.name}`, '-'], { input });
  expect(stdout).toContain('Created');
});

test('a navigation can be quiet, and a snapshot of controls alone', async () => {
  const rows = ['Ash', 'Elm'].map((name) => `<tr><td>${name}<td>Tall<td><button>Edit</button>`).join('');
  const url = stage.site.url(stage.serve(`${FORM}<table>${rows}</table>`));
  expect((await stage.session.page.navigate(url, { report: false })).text).not.toContain('Title');
  const controls = outline(await stage.session.page.snapshot({ controls: true }));
  expect(controls).toMatch(
    /heading "New".*textbox "Title".*"Edit" \[ref\] in the row "Ash.*"Edit" \[ref\] in the row "Elm/s,
  );
  expect(controls).not.toContain('prose');
});

test("a URL is saved with the browser's cookies, and the page stays", async () => {
  const { site, session } = stage;
  Object.assign(site.pages, {
    '/in': (_, response) => response.setHeader('set-cookie', 'who=ada; SameSite=Strict; HttpOnly') && FORM,
    '/old': (_, response) => void response.writeHead(302, { location: '/report' }).end(),
    '/report': ({ headers }, response) =>
      response.setHeader('content-disposition', `inline; filename*=UTF-8''%C3%A9.txt`) && headers.cookie,
    '/away': (_, response) => void response.writeHead(302, { location: `${stage.otherOrigin}/in` }).end(),
  });
  await session.page.navigate(site.url('/in'));
  await session.page.fill({ label: 'Title' }, 'Cedar');
  expect(await session.page.download(site.url('/old'))).toBe('downloads/é.txt');
  expect((await session.shell.exec('cat downloads/*')).output).toContain('who=ada');
  await expect(session.page.download(site.url('/missing'))).rejects.toThrow('status 404');
  expect((await session.page.snapshot()).text).toContain('"Cedar"');
  expect(await session.tabs.list()).toHaveLength(1);

  expect(await session.page.download(site.url('/away'))).toBe('downloads/in');
  const limited = await stage.computer.sessions.create({ allowed_sites: ['host.internal'] });
  await expect(limited.page.download(site.url('/away'))).rejects.toThrow('Nothing was saved');
});
