// Passkeys and the vault on a real Gitea, behind TLS with a private CA: WebAuthn needs a secure origin.
import { once } from 'node:events';
import { connect as connectTcp } from 'node:net';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createServer } from 'node:tls';
import { gunzipSync } from 'node:zlib';
import { TOTP } from 'otpauth';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../daemon/sdk/index.ts';
import { makeCertificates } from '../support/certificates.ts';
import { startDaemon } from '../support/daemon.ts';
import { filesHolding } from '../support/damage.ts';
import { startGitea } from '../support/gitea.ts';
import { cdpOn } from '../support/playwright.ts';

const { ca, ...identity } = makeCertificates('host.internal');
let front, origin, gitea, daemon, computer;

beforeAll(async () => {
  front = createServer(identity, (socket) => {
    const back = connectTcp(gitea.port, '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('error', () => back.destroy())
      .pipe(back)
      .pipe(socket);
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  origin = `https://host.internal:${front.address().port}`;
  gitea = await startGitea({ rootUrl: `${origin}/` });
  daemon = await startDaemon({ config: { network: { host_ports: [front.address().port] } } });
  computer = await daemon.conifer.computers.create({ name: 'work' });
  await computer.settings.change({ certificates: [ca] });
  await computer.vault.set('git', {
    type: 'password',
    username: gitea.user,
    value: gitea.password,
    origins: [origin],
  });
});
afterAll(async () => {
  await daemon.close();
  front.close();
  await gitea.close();
});

const isSignedIn = async ({ page }) =>
  (await page.navigate(`${origin}/user/settings`)).url.endsWith('/user/settings');

test('a password and a TOTP seed from the vault sign in, and are nowhere in clear', async () => {
  expect(await computer.vault.signIn('git')).toMatchObject({ status: 'signed_in' });
  const session = await computer.sessions.create();
  const { text } = await session.page.navigate(`${origin}/user/settings/security/two_factor/enroll`);
  const [seed] = /\b[A-Z2-7]{32,}\b/.exec(text);
  // Gitea takes a code once, and allows one period of drift. A code from the past is one that the vault will never give.
  await expect.poll(() => Date.now() % 30_000).toBeLessThan(20_000);
  const earlier = new TOTP({ secret: seed }).generate({ timestamp: Date.now() - 30_000 });
  await session.page.fill({ selector: '#passcode' }, earlier);
  await session.page.click({ role: 'button', name: 'Verify' });
  await session.page.wait({ url: '/enroll', gone: true });
  await session.destroy();
  await computer.identity.signOut(origin);
  expect(await computer.vault.signIn('git')).toMatchObject({
    status: 'unconfirmed',
    message: expect.stringContaining('asks for a code'),
  });

  await computer.identity.signOut(origin);
  await computer.vault.set('git_code', {
    type: 'totp',
    value: `otpauth://totp/Gitea:ada?secret=${seed}`,
    origins: [origin],
  });
  const answer = await computer.vault.signIn('git');
  expect(answer).toMatchObject({ status: 'signed_in' });
  const next = await computer.sessions.create();
  expect(await isSignedIn(next)).toBe(true);
  await computer.stop();
  for (const value of [gitea.password, seed]) {
    expect(filesHolding(daemon.home, value)).toEqual([]);
    expect(daemon.log + JSON.stringify(answer)).not.toContain(value);
  }
  await computer.start();
});

async function signInWithPasskey(at) {
  const session = await at.sessions.create();
  expect(await isSignedIn(session)).toBe(false);
  const client = await cdpOn(session);
  const tab = await client.attach();
  await tab.send('WebAuthn.enable');
  const { text } = await session.page.click({ name: 'Sign in with a passkey' });
  await session.page.wait({ url: '/user/login', gone: true });
  expect(await isSignedIn(session)).toBe(true);
  // Its id is the only way to an authenticator's keys, and the client hears nothing of it.
  expect(client.heard.filter(({ method }) => method?.startsWith('WebAuthn.'))).toEqual([]);
  await session.destroy();
  return text;
}

test('a passkey needs approval, and then signs in after a stop and after an export', async () => {
  const session = await computer.sessions.create();
  const own = connect({ url: daemon.url, token: session.info.token }).computer('work');
  await session.page.navigate(`${origin}/user/settings/security`);
  await session.page.fill({ selector: '#nickname' }, 'Conifer');
  await session.page.click({ selector: '#register-webauthn' });
  await expect
    .poll(() => computer.passkeys.ceremonies())
    .toMatchObject([{ rp_id: 'host.internal', user_name: 'ada', origin }]);
  const [{ id }] = await own.session(session.name).passkeys.ceremonies();
  const path = `/computers/work/v1/sessions/${session.name}/passkeys/ceremonies/${id}`;
  expect(
    (await daemon.request('POST', path, { token: session.info.token, json: { decision: 'approve' } })).status,
  ).toBe(403);
  expect((await daemon.cli(['passkey', 'approve', 'work', id])).stdout).toContain(
    'Stored a passkey for host.internal',
  );
  await session.page.wait({ selector: '[data-url*="webauthn/delete"]' });

  await computer.identity.signOut(origin);
  await computer.stop();
  await computer.start();
  await signInWithPasskey(computer);
  const [listed] = await computer.passkeys.list();
  expect(listed).toMatchObject({
    rp_id: 'host.internal',
    approved_by: 'operator',
    last_used_at: expect.any(String),
  });
  expect(listed).not.toHaveProperty('private_key');

  await computer.identity.signOut(origin);
  const archive = await buffer(await computer.export());
  const [, privateKey] = /"private_key":"([^"]+)"/.exec(gunzipSync(archive).toString('latin1'));
  await daemon.conifer.computers.import(Readable.from([archive]), { name: 'copy' });
  expect(filesHolding(daemon.home, privateKey)).toEqual([]);
  const copy = daemon.conifer.computer('copy');
  await copy.settings.change({ certificates: [ca] });
  await copy.start();
  await signInWithPasskey(copy);
  await copy.delete();
});

test('a request that no passkey can answer ends at once, and is reported', async () => {
  const [{ id }] = await computer.passkeys.list();
  await daemon.cli(['passkey', 'delete', 'work', id]);
  const { page } = await computer.sessions.create();
  await page.navigate(`${origin}/user/login`);
  const { text } = await page.click({ name: 'Sign in with a passkey' });
  const shown = await page.wait({ text: 'not allowed' });
  expect(text + shown.text).toContain('this Computer has none for "host.internal"');
});
