import { afterAll, beforeAll, expect, test } from 'vitest';
import { readImport } from '../../daemon/browser/site-data/import-formats.ts';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';

let site, daemon, computer;
beforeAll(async () => {
  site = await startSite({
    '/set': `<script>document.cookie = 'in=1; domain=' + location.host.replace('app.', ''); localStorage.token = 't';
      indexedDB.open('db').onsuccess = () => document.body.append('stored')</script><body>`,
    '/show': ({ headers }) => `<body><script>indexedDB.databases().then((all) =>
      document.body.append('has [${headers.cookie ?? ''}] ' + localStorage.token + ' ' + all.length))</script>`,
  });
  // As its proxy, the site answers for any name.
  daemon = await startDaemon({
    config: { network: { host_ports: [site.port] }, browser: { proxy: site.url('') } },
  });
  computer = await daemon.conifer.computers.create({ name: 'work' });
});
afterAll(() => daemon.close().finally(site.close));

async function stateAt(host) {
  const session = await computer.sessions.create({ url: `http://${host}/show` });
  await session.page.wait({ text: 'has' });
  return session.page
    .read()
    .then(({ text }) => text)
    .finally(() => session.destroy());
}

async function killAndStart() {
  await daemon.stop('SIGKILL');
  await daemon.start();
  await computer.start();
}

test('sites are listed, and signing out of one leaves the others, also after a kill', async () => {
  const session = await computer.sessions.create();
  for (const host of ['other.co.uk', 'app.shop.co.uk']) {
    await session.page.navigate(`http://${host}/set`);
    await session.page.wait({ text: 'stored' });
  }
  await expect
    .poll(() => computer.identity.sites())
    .toEqual([
      { site: 'other.co.uk', cookies: 1, storage: ['http://other.co.uk'] },
      { site: 'shop.co.uk', cookies: 1, storage: ['http://app.shop.co.uk'] },
    ]);
  expect(await stateAt('app.shop.co.uk')).toBe('has [in=1] t 1');
  const { stdout } = await daemon.cli(['identity', 'sign-out', 'work', 'https://WWW.Shop.co.uk/account']);
  expect(stdout).toContain('tabs closed: 1');
  expect((await session.page.snapshot()).text).toContain('signed out of shop.co.uk');
  await killAndStart();
  expect((await daemon.cli(['identity', 'list', 'work'])).stdout).not.toContain('shop');
  expect([await stateAt('app.shop.co.uk'), await stateAt('other.co.uk')]).toEqual([
    'has [] undefined 0',
    'has [in=1] t 1',
  ]);
  await expect(computer.identity.signOut('never.example')).rejects.toMatchObject({ slug: 'site-not-found' });
});

test("signing out takes a site's cached pages, what it stored as a frame, and what its frames stored", async () => {
  let account = 'ada';
  Object.assign(site.pages, {
    '/cached': (_request, response) => void response.setHeader('cache-control', 'max-age=3600').end(account),
    // It reports what it finds, and then stores one kind of thing.
    '/widget': `<script>(async () => {
      const found = [...Object.keys(localStorage), ...(await indexedDB.databases()).map(({ name }) => name)];
      if (location.search === '?local') localStorage.local = 1;
      else await new Promise((done) => (indexedDB.open('database').onsuccess = done));
      parent.postMessage('found [' + found + ']', '*');
    })()</script>`,
    '/frames': (_request, _response, { searchParams }) =>
      `<script>onmessage = ({ data }) => document.body.append(data)</script><iframe src="${searchParams.get('of')}"></iframe>`,
  });
  const session = await computer.sessions.create();
  const { page } = session;
  const look = async () => {
    const found = [];
    for (const [top, frame] of [
      ['portal.example', 'app.mail.example/widget?local'],
      ['portal.example', 'files.mail.example/widget'],
      ['www.mail.example', 'chat.example/widget?local'],
      ['www.mail.example', 'maps.example/widget'],
      ['portal.example', 'chat.example/widget?local'],
    ]) {
      await page.navigate(`http://${top}/frames?of=http://${frame}`);
      await page.wait({ text: 'found' });
      found.push(/found \[(.*)\]/.exec((await page.read()).text)[1]);
    }
    await page.navigate('http://www.mail.example/cached');
    found.push((await page.read()).text);
    await page.navigate('about:blank');
    return found;
  };
  await look();
  await computer.identity.import([{ name: 'sid', value: 'ada', domain: 'mail.example' }]);
  const partitioned = {
    secure: true,
    sameSite: 'None',
    partitionKey: { sourceOrigin: 'https://portal.example' },
  };
  await computer.identity.import([{ name: 'sid', value: 'ada', domain: 'mail.example', ...partitioned }]);
  await computer.identity.signOut('mail.example');
  account = 'bob';
  expect.soft(await look()).toEqual(['', '', '', '', 'local', 'bob']);
  expect((await computer.identity.sites()).map(({ site }) => site)).not.toContain('portal.example');
  await session.destroy();
});

test('a storageState is imported without a request to its site, and says what it left out', async () => {
  const cookie = {
    domain: 'state.example',
    path: '/',
    expires: -1,
    httpOnly: true,
    secure: false,
    sameSite: 'Lax',
  };
  site.requests.length = 0;
  const result = await computer.identity.import({
    cookies: [
      { ...cookie, name: 'sid', value: 'abc' },
      { ...cookie, name: 'old', value: 'x', expires: 5 },
      { ...cookie, name: '__Secure-a', value: 'x' },
    ],
    origins: [{ origin: 'http://state.example', localStorage: [{ name: 'token', value: '</script>"é' }] }],
  });
  expect(result).toEqual({
    cookies: 1,
    origins: ['http://state.example'],
    skipped: [expect.stringMatching(/"old".*expired/), expect.stringMatching(/__Secure-a.*refused/)],
  });
  expect(site.requests).toEqual([]);
  await killAndStart();
  expect(await stateAt('state.example')).toBe('has [sid=abc] </script>"é 0');
});

const CLEAN =
  '# Netscape HTTP Cookie File\n\n#HttpOnly_.txt.example\tTRUE\t/\tFALSE\t4102444800\tsid\ta=b\ntxt.example\tFALSE\t/\tFALSE\t0\tempty\t\n';

test('a cookies.txt is imported by the command', async () => {
  const { stdout } = await daemon.cli(['identity', 'import', 'work', '-'], { input: CLEAN });
  expect(stdout).toContain('Imported cookies: 2.');
  expect(await stateAt('www.txt.example')).toBe('has [sid=a=b] undefined 0');
});

test.each([
  ['CRLF and a BOM', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['lone CRs', CLEAN.replaceAll('\n', '\r')],
  ['spaces for tabs', CLEAN.replaceAll('\t', '    ')],
  [
    'lower-case flags, no header and no last field',
    CLEAN.slice(28)
      .replace(/TRUE|FALSE/g, (flag) => flag.toLowerCase())
      .trimEnd(),
  ],
  ['milliseconds', CLEAN.replace('4102444800', '4102444800000')],
  [
    "an extension's JSON",
    JSON.stringify([
      {
        domain: '.txt.example',
        hostOnly: false,
        httpOnly: true,
        name: 'sid',
        value: 'a=b',
        path: '/',
        sameSite: null,
        expirationDate: 4102444800,
      },
      {
        domain: 'txt.example',
        hostOnly: true,
        name: 'empty',
        value: '',
        path: '/',
        sameSite: 'no_restriction',
        session: true,
        storeId: null,
      },
    ]),
  ],
])('cookies with %s read as the clean file does', (_how, text) => {
  expect(readImport(text)).toEqual(readImport(CLEAN));
});

test.each([
  ['sid=s3cret; other=1', 'line 1 is no cookie'],
  ['{"cookies": [{"name": "s3cret"', 'not whole JSON'],
  ['{"cookies": [{"name": "a", "value": "s3cret"}]}', 'domain'],
  ['# nothing\n', 'holds no cookie'],
])('%j is refused with the cause', (text, cause) => {
  expect(() => readImport(text)).toThrow(cause);
  expect(() => readImport(text)).not.toThrow('s3cret');
});

const cookieWith = (more) =>
  readImport(JSON.stringify([{ name: 'a', value: 'b', domain: 'x.example', ...more }])).cookies[0];

test.each([
  ["Selenium's expiry", { expiry: 1_600_000_000 }],
  ['microseconds since 1970', { expires: 1_600_000_000_000_000 }],
  ['microseconds since 1601', { expires: 13_244_473_600_000_000 }],
  ['seconds since 1601', { expires: 13_244_473_600 }],
  ["Windows's file time", { expires: 132_444_736_000_000_000 }],
])('%s is read as the time that it is', (_how, expiry) => {
  expect(cookieWith(expiry).expirationDate).toBe(1_600_000_000);
});

test("Puppeteer's partitioned cookie stays with the site that it is partitioned by", async () => {
  const partitionKey = { sourceOrigin: 'https://outer.example', hasCrossSiteAncestor: true };
  const cookie = {
    name: 'a',
    value: 'b',
    domain: 'inner.example',
    secure: true,
    sameSite: 'None',
    expires: -1,
    partitionKey,
  };
  expect(await computer.identity.import([cookie])).toMatchObject({ cookies: 1, skipped: [] });
  const sites = (await computer.identity.sites()).map(({ site }) => site);
  expect([sites.includes('outer.example'), sites.includes('inner.example')]).toEqual([true, false]);
});
