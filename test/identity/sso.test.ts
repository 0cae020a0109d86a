import { TOTP } from 'otpauth';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { folderOf } from '../skills/stage.ts';
import { startDaemon } from '../support/daemon.ts';
import { filesHolding } from '../support/damage.ts';
import { playwrightOn } from '../support/playwright.ts';
import { launchOwnBrowser } from '../support/viewer.ts';
import { DEVICES, openLink } from '../web/link-page.ts';
import { openConsole, press, sees } from '../web/person.ts';
import { ACCOUNT, STEPS, startSso } from './sso.ts';

const sso = await startSso();
const [daemon, browser] = await Promise.all([
  startDaemon({ config: { network: { host_ports: sso.ports } } }),
  launchOwnBrowser(),
]);
const computer = await daemon.conifer.computers.create({ name: 'work' });
afterAll(() => Promise.all([browser.close(), daemon.close()]).finally(() => sso.close()));

beforeEach(async () => {
  if ((await computer.identity.sites()).length) await computer.identity.signOut('host.internal');
  sso.sessions.clear();
  sso.entered.length = 0;
});

async function whoIsSignedIn() {
  const session = await computer.sessions.create({ url: sso.app.url('/') });
  const { text } = await session.page.read();
  await session.destroy({ clean: true });
  return /The books of (\S+)/.exec(text)?.[1];
}

test.each(['desktop', 'upright'])(
  'a sign-in by link holds through a pop-up, a name, a password and a code: %s',
  async (device) => {
    const { link, session } = await computer.signIns.begin({ url: sso.app.url('/login') });
    const person = await openLink(browser, link, DEVICES[device]);
    const { page } = person;
    const reach = async (step) => {
      await person.sees(STEPS[step].colour);
      return person.at(100, STEPS[step].top + 20);
    };
    const enter = async (step, text) => {
      await person.enterField(await reach(step));
      await person.type(text);
      await page.keyboard.press('Enter');
      await person.closeKeyboard();
    };
    await person.press(await reach('app'));
    await enter('name', ACCOUNT.name);
    await reach('password');
    await press(page, 'Done');
    await sees(page, 'still asked to sign in');

    await enter('password', ACCOUNT.password);
    await enter('code', new TOTP({ secret: ACCOUNT.seed }).generate());
    await person.press(await reach('consent'));
    await press(page, 'Done');
    await sees(page, 'All done');
    expect(await computer.signIns.wait(session)).toMatchObject({
      state: 'done',
      check: { state: 'signed_in' },
    });
    expect(sso.entered.map(([step]) => step)).toEqual(['name', 'password', 'code']);
    expect(await whoIsSignedIn()).toBe(ACCOUNT.name);
    for (const trace of [ACCOUNT.password, '/callback']) expect(filesHolding(daemon.home, trace)).toEqual([]);
  },
);

async function keepInVault(path, password = ACCOUNT.password, seed = path.slice(1)) {
  const account = { username: ACCOUNT.name, origins: [sso.issuer] };
  // A seed of another name has no spent code to wait out.
  for (const { name } of await computer.vault.list()) await computer.vault.delete(name);
  await computer.vault.set('acme', { type: 'password', value: password, url: sso.app.url(path), ...account });
  await computer.vault.set(`code_${seed}`, { type: 'totp', value: ACCOUNT.seed, ...account });
}

test.each(['/login', '/direct'])(
  'the vault gets through the provider from %s with nobody there',
  async (path) => {
    await keepInVault(path);
    expect(await computer.vault.signIn('acme')).toMatchObject({ status: 'signed_in' });
    expect(sso.entered.map(([step]) => step)).toEqual(['name', 'password', 'code']);
    expect(await whoIsSignedIn()).toBe(ACCOUNT.name);
  },
);

test('the Identity page says when a sign-in no longer holds, and the provider renews it without a password', async () => {
  await keepInVault('/');
  expect(await computer.vault.signIn('acme')).toMatchObject({ status: 'signed_in' });
  const page = await openConsole(browser, daemon, 'work/identity');
  await page.getByText('Signed in', { exact: true }).waitFor();
  const [{ held_at }] = (await computer.identity.sites())[0].sign_ins;

  sso.sessions.clear();
  await press(page, `Check ${new URL(sso.app.url()).host} now`);
  await page.getByText('Signed out', { exact: true }).waitFor();
  await sees(page, 'last seen signed in');
  expect((await computer.identity.sites())[0].sign_ins).toMatchObject([{ state: 'signed_out', held_at }]);
  expect(await daemon.cli(['identity', 'check', 'work', sso.app.url()])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('still asked to sign in'),
  });

  expect(await computer.vault.signIn('acme')).toMatchObject({
    status: 'no_form',
    message: expect.stringMatching(/is signed in.*whose account/),
  });
  expect(sso.entered).toHaveLength(3);
  expect(await whoIsSignedIn()).toBe(ACCOUNT.name);
});

test('a schedule renews a lapsed sign-in before its first row, beside a script and with a clean log', async () => {
  await keepInVault('/direct', ACCOUNT.password, 'nightly');
  await computer.vault.signIn('acme');
  const steps = `params: { note: {} }
start: ${sso.app.url('/notes')}
steps:
  - { action: fill, target: { label: Note }, value: '{{note}}' }
  - { action: click, target: { role: button, name: Save }, commit: { request: POST /notes, status: 2xx } }`;
  await computer.skills.import(folderOf('note', `format: 2\n${steps}`));
  await computer.skills.activate('note', 1);
  await playwrightOn(await computer.sessions.create());
  sso.sessions.clear();

  const batch = { skill: 'note', content: 'note\nash\nelm\nfir', sessions: 2 };
  await computer.schedules.set('nightly', { cron: '0 3 1 1 *', batch });
  const { last } = await computer.schedules.runNow('nightly');
  await computer.batches.wait(last.batch_id);
  expect(sso.notes.sort()).toEqual(['ash', 'elm', 'fir'].map((note) => [ACCOUNT.name, `note=${note}`]));
  expect(daemon.log).not.toContain('MaxListenersExceededWarning');
});

test('a batch that meets a page for the name alone is signed in by the vault', async () => {
  await keepInVault('/direct', ACCOUNT.password, 'batch');
  const steps = `format: 2
params: { word: {} }
start: ${sso.app.url('/direct')}
steps:
  - { action: read, target: { role: heading, name: 'The {{word}} of ${ACCOUNT.name}' }, as: owner }`;
  await computer.skills.import(folderOf('owner', steps));
  await computer.skills.activate('owner', 1);
  const { id } = await computer.batches.start({ skill: 'owner', content: 'word\nbooks', timeout_ms: 2000 });
  expect((await computer.batches.wait(id)).counts).toEqual({ completed: 1 });
  expect(sso.entered.map(([step]) => step)).toEqual(['name', 'password', 'code']);
});

test("the provider's refusal is quoted, and the password is tried once", async () => {
  await keepInVault('/login', 'not it');
  expect(await computer.vault.signIn('acme')).toMatchObject({
    status: 'refused',
    message: expect.stringContaining('Wrong password'),
  });
  expect(sso.entered.map(([step]) => step)).toEqual(['name', 'password']);
});
