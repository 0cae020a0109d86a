import { afterAll, expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { eventsOf, startRig } from './rig.ts';

const rig = await startRig({ agent: { model: 'claude-sonnet-5-5' } });
afterAll(() => rig.close());

test('notes that come as thinking show in the feed, and outlast a rewrite of the history', async () => {
  const session = await rig.shellSession();
  const note = { thinking: 'The total is 731.', ...call('shell', { command: 'seq 4000' }) };
  const { heard } = await rig.run(session, [note, { tooLong: true }, 'Done.']);
  expect(JSON.parse(heard[0].raw).thinking).toMatchObject({ display: 'updates' });
  expect(await eventsOf(session, 'progress')).toEqual([{ text: 'The total is 731.' }]);
  expect(heard[2].messages[1]).toMatchObject({ text: 'The total is 731.', signature: undefined });
});
