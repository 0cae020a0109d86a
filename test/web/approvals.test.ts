import { afterAll, expect, test } from 'vitest';
import { call, startModel } from '../support/model.ts';
import { press, sees } from './person.ts';
import { startSetting } from './setting.ts';

const model = await startModel();
afterAll(() => model.close());
const { site, computer, consoleAt } = await startSetting(
  {
    '/': `<title>Settings</title><h1>ada/cedar</h1><form method="post" action="/delete">
      <label>Repository <input name="repository"></label> <button>Delete</button></form>`,
    '/delete': (_, response) => void response.writeHead(303, { location: '/' }).end(),
  },
  { agent: model.config() },
);

test('a person sees a held request with its page and fields, allows one and refuses another', async () => {
  const session = await computer.sessions.create({ url: site.url(), changes: 'ask' });
  const remove = (text) =>
    call('act', {
      steps: [
        { action: 'fill', label: 'Repository', text },
        { action: 'click', name: 'Delete' },
      ],
    });
  model.script('Tidy up', [remove('old-notes'), remove('cedar'), 'Both are deleted.']);
  const page = await consoleAt(session);
  await session.agent.run({ goal: 'Tidy up' });

  const card = page.getByRole('region', { name: 'Allow this change?' });
  await sees(card, 'old-notes');
  await card.getByRole('img', { name: 'The page when it was held' }).waitFor();
  await press(card, 'Allow once');
  await sees(card, 'cedar');
  await press(card, 'Refuse');
  await sees(page, 'Not every change went through');
  await sees(page, 'Changes to sites');
  expect(site.requests.flatMap(({ body }) => body || [])).toEqual(['repository=old-notes']);
});
