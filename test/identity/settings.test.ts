import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { filesHolding } from '../support/damage.ts';
import { HOST, PROXY_PASSWORD, startProxyLab } from './proxy-lab.ts';

let lab, daemon;
beforeAll(async () => {
  lab = await startProxyLab();
  daemon = await startDaemon({ config: { network: { host_ports: [lab.site.port, lab.tlsPort] } } });
});
afterAll(() => daemon.close().finally(lab.close));

async function computerWith(settings) {
  const computer = await daemon.conifer.computers.create({});
  onTestFinished(() => computer.delete());
  if (settings) await computer.settings.change(settings);
  return computer;
}
const sh = async (session, command) => (await session.shell.exec(command)).output.trim();
const certificates = () => [readFileSync(lab.caFile, 'utf8')];

test('through a proxy with a password, browser and curl reach a site with a private CA, and nothing else leaves', async () => {
  const neighbour = await (await computerWith()).sessions.create();
  const computer = await computerWith();
  const env = { PROXY: `http://ada:${PROXY_PASSWORD}@127.0.0.1:${lab.proxyPort}` };
  const { stdout } = await daemon.cli(
    ['computer', 'settings', computer.name, '--proxy-env', 'PROXY', '--ca', lab.caFile],
    { env },
  );
  expect(stdout).toMatch(/proxy +http:\/\/ada:\*\*\*@127.0.0.1:\d+\nca +CN=Test-CA/);
  const session = await computer.sessions.create();
  for (const scheme of ['https', 'http']) {
    expect((await session.page.navigate(`${scheme}://${HOST}/`)).title).toBe('Intranet');
    expect(await sh(session, `curl -s ${scheme}://${HOST}/`)).toContain('inside');
  }
  expect(await sh(session, 'env; cat /proc/*/cmdline')).not.toContain(PROXY_PASSWORD);
  expect(filesHolding(daemon.home, PROXY_PASSWORD)).toEqual([]);
  expect(daemon.log).not.toContain(PROXY_PASSWORD);

  const direct = `curl -s --noproxy '*' ${lab.site.url()}; echo "status $?"`;
  expect(await sh(neighbour, direct)).toContain('insidestatus 0');
  await lab.stopProxy();
  onTestFinished(lab.startProxy);
  lab.site.requests.length = 0;
  expect(await sh(session, direct)).toBe('status 7');
  for (const url of [`http://${HOST}/down`, `https://${HOST}:444/`, lab.site.url()])
    await expect(session.page.navigate(url)).rejects.toThrow(`The proxy 127.0.0.1:${lab.proxyPort} failed`);
  expect(await sh(session, `curl -s http://${HOST}/`)).toContain('The proxy');
  expect(lab.site.requests).toEqual([]);

  expect((await neighbour.page.navigate(lab.site.url())).title).toBe('Intranet');
  await expect(neighbour.page.navigate(`https://host.internal:${lab.tlsPort}/`)).rejects.toThrow(
    'add its CA',
  );
  const relay = await sh(session, 'echo $http_proxy');
  expect(await sh(neighbour, `curl -s -x ${relay} http://${HOST}/; echo "status $?"`)).toBe('status 7');
});

test('a SOCKS proxy works, outlasts a restart, and a wrong password is blamed on the proxy', async () => {
  const computer = await computerWith({
    proxy: `socks5://ada:${PROXY_PASSWORD}@host.internal:${lab.socksPort}`,
    certificates: certificates(),
  });
  await daemon.stop();
  await daemon.start();
  await computer.start();
  let session = await computer.sessions.create();
  expect((await session.page.navigate(`https://${HOST}/`)).title).toBe('Intranet');
  expect(await sh(session, `curl -s http://${HOST}/`)).toContain('inside');
  expect(await sh(session, `curl -s --noproxy '' http://localhost:${lab.site.port}/`)).toContain(
    'does not let it ask',
  );

  await expect(computer.settings.change({ proxy: null })).rejects.toMatchObject({ slug: 'session-busy' });
  await session.destroy();
  await computer.settings.change({ proxy: `http://127.0.0.1:${lab.proxyPort}` });
  session = await computer.sessions.create();
  for (const scheme of ['http', 'https'])
    await expect(session.page.navigate(`${scheme}://${HOST}/`)).rejects.toThrow(
      /The proxy .* asks for a name and password/,
    );
});

test("the config's proxy may have a password", async () => {
  const own = await startDaemon({
    config: { browser: { proxy: `http://ada:${PROXY_PASSWORD}@host.internal:${lab.proxyPort}` } },
  });
  onTestFinished(own.close);
  const session = await (await own.conifer.computers.create({})).sessions.create();
  expect((await session.page.navigate(`http://${HOST}/`)).title).toBe('Intranet');
  const { text, url } = await session.page.navigate(`http://ada:s3cret-word@${HOST}/`);
  expect(JSON.stringify([text, url, await session.tabs.list()])).not.toContain('s3cret-word');
});

test('language, time zone and location agree, and only the sites named get the location', async () => {
  const origin = `https://host.internal:${lab.tlsPort}`;
  lab.site.pages['/where'] = ({ headers }) => `<script>
    const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const say = (place) => { document.body.textContent = ['${headers['accept-language']}'.split(',')[0], navigator.language, locale, (1234.5).toLocaleString(), timeZone, place].join(' ') };
    navigator.geolocation.getCurrentPosition(({ coords }) => say('at ' + coords.latitude), () => say('refused'));
  </script><body>`;
  const settings = {
    languages: ['de-DE'],
    time_zone: 'europe/berlin',
    location: { latitude: 52.5, longitude: 13.4 },
  };
  const computer = await computerWith({ ...settings, certificates: certificates() });
  const visit = async () => {
    const session = await computer.sessions.create({ url: `${origin}/where` });
    await session.page.wait({ text: 'Berlin' });
    const seen = [(await session.page.read()).text, await sh(session, 'date -d 2030-01-01T12:00Z +%H')];
    await session.destroy();
    return seen;
  };
  expect(await visit()).toEqual(['de-DE de-DE de-DE 1.234,5 Europe/Berlin refused', '13']);
  await computer.settings.change({ permissions: { [`${origin}/any`]: ['geolocation'] } });
  expect((await visit())[0]).toContain('at 52.5');

  for (const bad of [
    { time_zone: 'Mars/Olympus' },
    { certificates: ['text'] },
    { proxy: 'proxy:3128' },
    { permissions: { [origin]: ['camera'] } },
    { permissions: { 'http://plain.example': ['geolocation'] } },
    { languages: [`en-${'a'.repeat(200_000)}`] },
  ])
    await expect(computer.settings.change(bad)).rejects.toMatchObject({ slug: 'invalid-field' });
  expect(await computer.settings.change({ location: null })).toMatchObject({ time_zone: 'Europe/Berlin' });
});
