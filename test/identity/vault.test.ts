import { renameSync } from 'node:fs';
import { TOTP } from 'otpauth';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../daemon/sdk/index.ts';
import { folderOf } from '../skills/stage.ts';
import { startDaemon } from '../support/daemon.ts';
import { filesHolding } from '../support/damage.ts';
import { call, startModel } from '../support/model.ts';
import { playwrightOn } from '../support/playwright.ts';
import { startSite } from '../support/site.ts';

const PASSWORD = 'correct horse-Battery9';
const SEED = 'JBSWY3DPEHPK3PXPJBSWY3DP';
const BASIC = Buffer.from(`ada:${PASSWORD}`).toString('base64');

let site, model, daemon, computer;
beforeAll(async () => {
  const form = (fields, error = '') =>
    `<title>Sign in</title><p role="alert">${error}</p><form method="post">${fields}<button>Sign in</button></form>`;
  const first =
    '<label>User <input name="user"></label><label>Password <input name="password" type="password"></label>';
  site = await startSite({
    '/login': ({ body, headers }, response) => {
      const sent = new URLSearchParams(body);
      if (headers.cookie?.includes('user=ada'))
        return '<title>Home</title>Welcome, ada <a href=/out>Sign out</a>';
      if (sent.has('code') && new TOTP({ secret: SEED }).validate({ token: sent.get('code') }) !== null) {
        response.setHeader('set-cookie', 'user=ada');
        return '<title>Home</title>Welcome, ada <a href=/out>Sign out</a>';
      }
      if (sent.get('password') === PASSWORD)
        return form('<label>Code <input name="code" autocomplete="one-time-code"></label>');
      return form(first, body && 'Wrong password');
    },
    '/basic': ({ headers }, response) => {
      if (headers.authorization === `Basic ${BASIC}`) return '<title>Inside</title>';
      response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' }).end('No');
    },
    '/fetches': `<button onclick="fetch('/basic').then(({ status }) => out.append('got ' + status))">Load</button>
      <button onclick="out.append('next')">Next</button><p id="out">`,
  });
  model = await startModel();
  daemon = await startDaemon({ config: { network: { host_ports: [site.port] }, agent: model.config() } });
});
afterAll(() => daemon.close().finally(() => Promise.all([site.close(), model.close()])));

async function fresh({ password = PASSWORD } = {}) {
  const made = await daemon.conifer.computers.create({});
  computer = made;
  onTestFinished(() => made.delete());
  const account = { username: 'ada', origins: [site.url()] };
  await made.vault.set('shop', { type: 'password', value: password, url: site.url('/login'), ...account });
  await made.vault.set('shop_code', {
    type: 'totp',
    value: SEED.toLowerCase().replace(/.{4}/g, '$& '),
    ...account,
  });
  return made.sessions.create();
}
const signedIn = async (session) => (await session.page.navigate(site.url('/login'))).title === 'Home';

test('the agent signs in by name, and neither it nor any file or log sees a value', async () => {
  const session = await fresh();
  expect(await signedIn(session)).toBe(false);
  model.script('Get in', [call('sign_in', { name: 'shop' }), ({ news }) => news]);
  const { result } = await session.agent.wait((await session.agent.run({ goal: 'Get in' })).turn_id);
  expect(result.summary).toMatch(/Signed in to host.internal:\d+ as ada/);
  expect(await signedIn(session)).toBe(true);
  const again = model.script('Once more', [call('sign_in', { name: 'shop' }), 'In.']);
  await session.agent.wait((await session.agent.run({ goal: 'Once more' })).turn_id);
  expect(again[1].news).toMatch(/^Nothing was entered.*signed in already/);
  const told = JSON.stringify([
    model.requests,
    await computer.vault.list(),
    await session.agent.eventPage(),
    daemon.log,
  ]);
  for (const value of [PASSWORD, SEED]) {
    expect(told.toLowerCase()).not.toContain(value.toLowerCase());
    expect(filesHolding(daemon.home, value)).toEqual([]);
  }
});

test("a wrong password is tried once, and is a refusal in the site's words", async () => {
  await fresh({ password: 'not the password' });
  site.requests.length = 0;
  const { code, stdout } = await daemon.cli(['vault', 'sign-in', computer.name, 'shop']);
  expect([code, stdout]).toEqual([1, 'The site did not take the password. It says: "Wrong password"\n']);
  expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

describe('on an ordinary site', () => {
  const FIELDS = '<input name="email" type="email"><input name="password" type="password">';
  const formTo = (action, button) =>
    `<form method="post" action="${action}">${FIELDS}<button>${button}</button></form>`;
  const LOGIN = formTo('/session', 'Sign in');
  const JOIN = formTo('/join', 'Create my account');
  const OUT = '<nav hidden><a href="/logout">Sign out</a></nav>';
  const userOf = ({ headers }) => /who=(\w+)/.exec(headers.cookie ?? '')?.[1];
  const goTo = (response, location) => void response.writeHead(303, { location }).end();
  const posted = () => site.requests.filter(({ method }) => method === 'POST').map(({ path }) => path);

  /** `/enter` has the form and `/` is the account's page, unless `pages` says otherwise. */
  async function meet(pages, { start = '/enter', value = PASSWORD } = {}) {
    const made = await daemon.conifer.computers.create({});
    onTestFinished(() => made.delete());
    const account = { username: 'ada@example.com', origins: [site.url()], url: site.url(start) };
    await made.vault.set('app', { type: 'password', value, ...account });
    Object.assign(site.pages, {
      '/': (request, response) => (userOf(request) ? `${OUT}Your orders` : goTo(response, '/enter')),
      '/enter': (request, response) => (userOf(request) ? goTo(response, '/') : LOGIN),
      '/session': ({ body }, response) =>
        new URLSearchParams(body).get('password') === PASSWORD
          ? goTo(response.setHeader('set-cookie', 'who=ada'), '/')
          : 'Those details are not right. <a href="/enter">Back</a>',
      ...pages,
    });
    site.requests.length = 0;
    return made;
  }
  const asBob = ({ identity }) => identity.import([{ name: 'who', value: 'bob', domain: 'host.internal' }]);

  test("another account's sign-in is not taken for the entry's", async () => {
    const made = await meet({ '/enter': LOGIN }, { value: 'outdated' });
    await asBob(made);
    expect(await made.vault.signIn('app')).toMatchObject({
      status: 'unconfirmed',
      message: expect.stringMatching(/signed in before.*not right/),
    });
    await made.identity.signOut(site.url());
    const account = { username: 'ada@example.com', origins: [site.url()], url: site.url('/enter') };
    await made.vault.set('app', { type: 'password', value: PASSWORD, ...account });
    expect(await made.vault.signIn('app')).toMatchObject({ status: 'signed_in' });
  });

  test.each([
    ['links to the sign-in', `<a href="/enter">Sign in</a>${JOIN}`],
    ['stands before the sign-in', JOIN + LOGIN],
  ])('no account is made by a form that %s', async (_how, first) => {
    const home = (request) => (userOf(request) ? `${OUT}Your orders` : first);
    const { vault } = await meet({ '/': home }, { start: '/' });
    const { status } = await vault.signIn('app');
    expect([posted(), status]).toEqual([['/session'], 'signed_in']);
  });

  test("a password field on the account's own page is no refusal, and is not filled in", async () => {
    const { vault } = await meet({ '/': `${OUT}<h1>Your account</h1>${formTo('/email', 'Change address')}` });
    const statuses = [(await vault.signIn('app')).status, (await vault.signIn('app')).status];
    expect([posted(), statuses]).toEqual([['/session'], ['unconfirmed', 'no_form']]);
  });

  test('a demand for a new password is no sign-in', async () => {
    const renew = '<h1>Choose a new password</h1><form><input type="password"><input type="password"></form>';
    const { vault } = await meet({ '/': renew });
    expect(await vault.signIn('app')).toMatchObject({ status: 'unconfirmed' });
  });

  test('a notice that everyone gets in place of the form is no sign-in', async () => {
    const { vault, identity } = await meet({
      '/': (request, response) => (userOf(request) ? 'Your orders' : goTo(response, '/enter')),
    });
    expect(await vault.signIn('app')).toMatchObject({ status: 'signed_in' });
    site.pages['/enter'] = () => `<h1>We will be back soon</h1>Reference ${site.requests.length}`;
    site.pages['/'] = site.pages['/enter'];
    expect(await identity.check(site.url())).toMatchObject({ state: 'unknown' });
  });

  test('a field asks for no code because its name has those letters inside a word', async () => {
    const { identity } = await meet({ '/': `${OUT}Your trees <input name="footprint">` });
    expect(await identity.check(site.url())).toMatchObject({ state: 'signed_in' });
  });

  test('a page that a script draws is signed in once it no longer asks', async () => {
    const drawn = `<body><script>document.body.innerHTML = document.cookie ? 'Your orders' : '${LOGIN}'</script>`;
    const { vault } = await meet({ '/': drawn }, { start: '/' });
    expect(await vault.signIn('app')).toMatchObject({ status: 'signed_in' });
  });

  test('a closed menu that holds both ways, in and out, is no sign-in', async () => {
    const menu = '<nav hidden><a href="/enter">Sign in</a><a href="/logout">Sign out</a></nav>';
    const { identity } = await meet({ '/': `<button>Menu</button>${menu}Our trees` });
    expect(await identity.check(site.url())).toMatchObject({ state: 'unknown' });
  });
});

test("a skill uses the vault in a window that its caller's token can't see, and only in password fields", async () => {
  const session = await fresh();
  const steps = (field) => `secrets: { pw: { vault: shop }, code: { vault: shop_code } }
start: ${site.url('/login')}
steps:
  - { action: fill, target: { label: ${field} }, value: '{{pw}}' }
  - { action: click, target: { role: button } }
  - { action: fill, target: { label: Code }, value: '{{code}}' }
  - { action: click, target: { role: button }, expect: { text: Welcome } }`;
  for (const [name, field] of [
    ['leak', 'User'],
    ['enter', 'Password'],
  ]) {
    await computer.skills.import(folderOf(name, steps(field)));
    await computer.skills.activate(name, 1);
  }
  const own = connect({ url: daemon.url, token: session.info.token })
    .computer(computer.name)
    .session(session.name);
  const { stopped } = await own.skills.run('leak');
  expect(stopped.message).toContain('no password field');
  // The private window has its session's limits.
  const reader = await computer.sessions.create({ changes: 'refuse' });
  const seen = site.requests.length;
  expect(await reader.skills.run('enter', {}, { repair: false, timeout_ms: 1500 })).toMatchObject({
    status: 'stopped',
  });
  expect(site.requests.slice(seen).filter(({ method }) => method === 'POST')).toEqual([]);
  expect(await own.skills.run('enter')).toMatchObject({ status: 'completed' });
  expect(await own.tabs.list()).toMatchObject([{ url: 'about:blank' }]);
  expect(await signedIn(session)).toBe(true);
});

test('an HTTP challenge is reported, blocks no click, and can be answered', async () => {
  const { page } = await fresh();
  await page.navigate(site.url('/fetches'));
  expect((await page.click({ name: 'Load' })).text).toMatch(
    /asks for a name and password \(HTTP authentication, "Staff"\).*got 401/s,
  );
  expect((await page.click({ name: 'Next' })).text).toContain('next');
  await page.run({ action: 'dialog', accept: true, username: 'ada', text: 'wrong' });
  await expect(page.navigate(site.url('/basic'))).rejects.toThrow('refused the name and password');
  await page.run({ action: 'dialog', accept: true, username: 'ada', text: PASSWORD });
  expect((await page.navigate(site.url('/basic'))).title).toBe('Inside');
});

test('signing out forgets the answer to an HTTP challenge', async () => {
  const { page } = await fresh();
  await page.navigate(site.url('/fetches'));
  await page.click({ name: 'Load' });
  await page.run({ action: 'dialog', accept: true, username: 'ada', text: PASSWORD });
  expect((await page.navigate(site.url('/basic'))).title).toBe('Inside');
  await computer.identity.signOut(site.url());
  site.requests.length = 0;
  await page.navigate(site.url('/basic')).catch(() => {});
  expect(new Set(site.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
});

test('stored HTTP credentials answer their origin, and a CDP client does not see the header', async () => {
  const session = await fresh();
  const args = [
    'vault',
    'set',
    computer.name,
    'staff',
    '--type',
    'http',
    '--username',
    'ada',
    '--origin',
    site.url(),
  ];
  expect((await daemon.cli(args, { input: `${PASSWORD}\r\n` })).code).toBe(0);
  const { page } = await playwrightOn(session);
  await page.goto(site.url('/basic'));
  const response = await page.reload();
  expect(await page.title()).toBe('Inside');
  expect((await response.request().allHeaders()).authorization).toBe('Basic [hidden]');
});

test('a lost key locks only the vault, says so, and the vault can start again', async () => {
  const session = await fresh();
  await computer.vault.signIn('shop');
  renameSync(daemon.vaultKeyFile, `${daemon.vaultKeyFile}.away`);
  await expect(computer.vault.list()).rejects.toMatchObject({
    slug: 'vault-locked',
    message: expect.stringContaining(daemon.vaultKeyFile),
  });
  await session.destroy();
  await computer.stop();
  await computer.start();
  expect(await signedIn(await computer.sessions.create())).toBe(true);
  renameSync(`${daemon.vaultKeyFile}.away`, daemon.vaultKeyFile);
  expect(await computer.vault.reset()).toEqual({ set_aside: [] });
  expect(await computer.vault.list()).toHaveLength(2);
  renameSync(daemon.vaultKeyFile, `${daemon.vaultKeyFile}.away`);
  expect((await computer.vault.reset()).set_aside).toHaveLength(2);
  await computer.vault.set('again', { type: 'password', value: 'new', origins: [site.url()] });
  expect(await computer.vault.list()).toMatchObject([{ name: 'again' }]);
});
