import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { heldLine } from '../agent/rig.ts';
import { call, startModel } from '../support/model.ts';
import { bluePage, hold, openConsole, press, reachIntoWindow, sees } from './person.ts';
import { startSetting } from './setting.ts';

const { site, daemon, browser, computer, consoleAt } = await startSetting({
  '/': bluePage('/found'),
  '/found': '<h1>Results</h1>',
});
const model = await startModel();
afterEach(() => expect(model.refusals).toEqual([]));
afterAll(() => model.close());

const sent = () => site.requests.map(({ body }) => body);

describe('skills, with no model', () => {
  test('one is taught by hand, reviewed, activated and run with another value', async () => {
    const page = await consoleAt(await computer.sessions.create({ url: site.url() }));
    const dialog = page.getByRole('dialog');
    await press(page, 'Take control');
    await reachIntoWindow(page);
    await page.keyboard.type('cedar\n');
    await expect.poll(sent).toContain('word=cedar');
    await press(page, 'Release control');

    await press(page, 'Teach a skill');
    expect(await dialog.getByLabel('Value 1', { exact: true }).inputValue()).toBe('cedar');
    await dialog.getByLabel('What does it do?').fill('Search for a tree');
    await dialog.getByLabel('Skill name').fill('search');
    await press(dialog, 'Make a draft');
    await sees(page, 'Draft v1');
    await sees(page.getByRole('listitem'), 'search_term');
    await page
      .getByRole('img', { name: /The example at step/ })
      .first()
      .waitFor();
    await press(page, 'Activate');
    await press(page, 'Run');
    await dialog.getByLabel('search_term').fill('larch');
    await press(dialog, 'Run');
    await sees(page, 'search is done');
    expect(sent()).toContain('word=larch');
  });

  test("a draft's changes are shown, and its trial run says where it stopped", async () => {
    const session = await computer.sessions.create();
    const register = (button) =>
      session.skills.register({
        name: 'tidy',
        skill_md: '---\nname: tidy\ndescription: Tidies <b>up</b>\n---\n',
        steps_yaml: `start: ${site.url()}\nsteps:\n  - action: click\n    timeout_ms: 200\n    target: { name: ${button} }\n`,
      });
    await register('Archive');
    await computer.skills.activate('tidy', 1);
    await register('Remove');

    const page = await openConsole(browser, daemon, 'work/skills/tidy');
    await sees(page, 'Tidies <b>up</b>');
    await page.getByRole('tab', { name: 'Changes' }).click();
    expect(await page.locator('del').textContent()).toContain('Archive');
    expect(await page.locator('ins').textContent()).toContain('Remove');
    await page.getByLabel('Version', { exact: true }).selectOption('1');
    await press(page, 'Deactivate');
    await expect.poll(async () => (await computer.skills.versions('tidy'))[0].status).toBe('inactive');

    await page.getByLabel('Version', { exact: true }).selectOption('2');
    await press(page, 'Trial run');
    await page.getByLabel('In session').selectOption(session.name);
    await press(page.getByRole('dialog'), 'Run');
    await sees(page, 'tidy stopped at step 1 of 1');
    await page.getByAltText('The page when the run stopped').waitFor();
  });
});

describe('the conversation', () => {
  beforeAll(async () => {
    await daemon.stop();
    await daemon.start({ agent: model.config() });
    await computer.start();
  });

  const say = async (page, prompt, text) => {
    await page.getByPlaceholder(prompt).fill(text);
    await page.keyboard.press('Enter');
  };

  test("shows a report as Markdown with nothing loaded, and a failed step's reason", async () => {
    const report = `**12** trees ![](${site.hostUrl('/pixel')}) <img src="${site.hostUrl('/pixel')}">`;
    model.script('Report on it', [call('click', { name: 'Nowhere', timeout_ms: 100 }), report]);
    const page = await consoleAt(await computer.sessions.create({ url: site.url() }));
    await say(page, 'Give the agent a goal', 'Report on it');
    const log = page.getByRole('log');
    expect(await log.locator('.markdown strong').textContent()).toBe('12');
    await sees(log, 'not found on the page');
    expect(await log.locator('.markdown img').count()).toBe(0);
  });

  test('takes no half-typed note for an answer, and shows that a question was withdrawn', async () => {
    const { line, say: ask } = heldLine();
    model.script('Fell the trees', [line]);
    const session = await computer.sessions.create({ browser: false });
    const page = await consoleAt(session);
    await say(page, 'Give the agent a goal', 'Fell the trees');
    await page.getByPlaceholder('Add a note while it works').fill('Yes, and the');
    ask(call('ask_user', { question: 'The oak too?' }));
    await sees(page.getByRole('log'), /1 step · .*tokens/);
    await page.keyboard.press('Enter');
    await sees(page, 'The agent has asked a question meanwhile');
    await press(page, 'Cancel turn');
    await sees(page, 'The question was withdrawn');
    expect(await session.agent.turns()).toHaveLength(1);
  });

  test('tells how long a model has been silent, also after a pause for a rate limit', async () => {
    const { line, say: answer } = heldLine();
    model.script('Take your time', [{ status: 429, retryAfter: 1 }, line]);
    const page = await consoleAt(await computer.sessions.create({ browser: false }));
    await say(page, 'Give the agent a goal', 'Take your time');
    await sees(page, 'Asking the model again');
    await page.clock.setSystemTime(Date.now() + 300_000);
    await sees(page.getByRole('log'), /for 5 ?m/);
    answer('Here.');
    await sees(page, 'Here.');
  });

  test('lets a person answer what the model asks about a draft', async () => {
    const prose = { description: 'Searches.', instructions: 'Search.' };
    const heard = model.script('Look for yew', [
      call('fill', { label: 'Search term', text: 'yew', submit: true }),
      'Found.',
      call('submit', { ...prose, questions: ['Which trees?'] }),
      call('submit', prose),
    ]);
    const page = await consoleAt(await computer.sessions.create({ url: site.url() }));
    await say(page, 'Give the agent a goal', 'Look for yew');
    await press(page, 'Save as a skill');
    await press(page, 'Make a draft');
    await sees(page, 'The model asks: Which trees?');
    await page.getByLabel('Your answer').fill('Any conifer');
    await press(page, 'Make a draft');
    await sees(page, 'Draft v1');
    expect(heard[3].news).toContain('Any conifer');
  });

  test('makes no draft after Cancel, also when that comes before the daemon has answered', async () => {
    const { line } = heldLine();
    model.script('Look for fir', [
      call('fill', { label: 'Search term', text: 'fir', submit: true }),
      'Found.',
      line,
    ]);
    const page = await consoleAt(await computer.sessions.create({ url: site.url() }));
    const before = await computer.skills.list();
    await say(page, 'Give the agent a goal', 'Look for fir');
    await press(page, 'Save as a skill');
    const { reached, release } = await hold(page, 'POST', '**/learn');
    await press(page, 'Make a draft');
    await reached;
    await press(page.getByRole('dialog'), 'Cancel');
    const feed = page.waitForResponse('**/author/*/events');
    release();
    expect(await (await daemon.request('GET', new URL((await feed).url()).pathname)).text).toContain(
      '"canceled"',
    );
    expect(await computer.skills.list()).toEqual(before);
  });

  test('runs a goal, steers it, answers its question, and is still there after a reload', async () => {
    const session = await computer.sessions.create({ browser: false });
    const heard = model.script('Count the trees', [
      { text: 'Counting <i>now</i>.', ...call('shell', { command: 'until [ -e go ]; do sleep 0.05; done' }) },
      call('ask_user', { question: 'Saplings too?', options: ['Yes', 'No'] }),
      'There are 12.',
    ]);
    const page = await consoleAt(session);
    const log = page.getByRole('log');
    await say(page, 'Give the agent a goal', 'Count the trees');
    await sees(log, 'Counting <i>now</i>.');
    await say(page, 'Add a note while it works', 'Only firs');
    await sees(log, 'Only firs');
    await session.files.write('go', '');
    await sees(log, 'Saplings too?');
    await press(log, 'No');
    await sees(log, 'There are 12.');
    expect(heard[1].news).toContain('Only firs');
    expect(heard[2].news).toContain('No');

    await page.reload();
    await sees(log, 'There are 12.');
    expect(await log.getByText('Count the trees').count()).toBe(1);
    await press(page, 'Start afresh');
    await press(page, 'Forget');
    await sees(page, 'What should it do?');
  });

  test('cancels a turn', async () => {
    const session = await computer.sessions.create({ browser: false });
    model.script('Wait for spring', [call('shell', { command: 'sleep 600' })]);
    const page = await consoleAt(session);
    await say(page, 'Give the agent a goal', 'Wait for spring');
    await page.locator('.step .spinner').waitFor();
    await press(page, 'Cancel turn');
    await page.getByPlaceholder('Give the agent a goal').waitFor();
    expect((await session.agent.task()).turn.state).toBe('canceled');
  });

  test('leads to the window when the agent asks for a sign-in, and the agent goes on after Done', async () => {
    const session = await computer.sessions.create();
    const heard = model.script('Fetch my orders', [call('request_sign_in', { url: site.url() }), 'Fetched.']);
    const page = await consoleAt(session);
    await say(page, 'Give the agent a goal', 'Fetch my orders');
    await page.getByRole('link', { name: 'Open the private window' }).click();
    await reachIntoWindow(page);
    await press(page, 'Done');
    await sees(page, 'Fetched.');
    expect(heard[1].news).toContain('signed in');
  });
});
