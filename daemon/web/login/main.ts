import './login.css';
import { messageOf } from '../../contract/errors.ts';
import type { SignInPass } from '../../contract/sign-in.ts';
import { ConiferError, connect } from '../../sdk/browser.ts';
import { RouteClient } from '../../sdk/route-client.ts';
import { daemonUrl, takeLinkCode } from '../daemon-url.ts';
import { ConiferDesktop } from '../element/index.ts';

// For this tab alone, so that a reload goes on where it was although the link is used up.
const STORED = 'conifer-sign-in';

const routes = new RouteClient<'daemon'>(connect({ url: daemonUrl }).api);
const part = (id: string) => document.getElementById(id) as HTMLElement;
const isExpired = (error: unknown) => error instanceof ConiferError && error.slug === 'link-expired';

function tell(title: string, text: string): void {
  part('window').replaceChildren();
  part('desk').hidden = true;
  part('notice').hidden = false;
  part('notice-title').textContent = title;
  part('notice-text').textContent = text;
}

function tellExpired(): void {
  sessionStorage.removeItem(STORED);
  tell(
    'This link no longer works',
    'It was already used, or the sign-in is over. Ask its sender for a new one.',
  );
}

function trouble(text: string): void {
  part('trouble').hidden = !text;
  part('trouble-text').textContent = text;
}

async function obtainPass(): Promise<SignInPass | null> {
  const code = takeLinkCode();
  const stored: (SignInPass & { code: string }) | null = JSON.parse(sessionStorage.getItem(STORED) ?? 'null');
  if (!code || code === stored?.code) return stored;
  const pass = await routes.call('signInLinks.open', { body: { code } });
  sessionStorage.setItem(STORED, JSON.stringify({ ...pass, code }));
  return pass;
}

function showWindow({ pass, site, reason, computer }: SignInPass): void {
  let finishing = false;
  const fail = (error: unknown) =>
    isExpired(error) ? finishing || tellExpired() : trouble(messageOf(error));
  const desktop = new ConiferDesktop();
  desktop.setAttribute('url', `${daemonUrl}/vnc/connect`);
  desktop.setAttribute('mode', 'drive');
  const getToken = () => routes.call('signInLinks.view', { body: { pass } });
  desktop.getToken = getToken;

  const takeControl = async () => {
    await routes.call('signInLinks.control', { body: { pass } });
    trouble('');
    if (desktop.state === 'closed') desktop.connect();
    desktop.focus();
  };
  desktop.addEventListener('statechange', ({ detail: { state, error } }) => {
    if (finishing || !desktop.isConnected) return;
    if (state === 'connected') takeControl().catch(fail);
    // Asking for a token tells whether the sign-in is over, or only this connection.
    if (state === 'closed') getToken().then(() => trouble(error?.message ?? 'The connection ended.'), fail);
  });
  desktop.addEventListener('controlchange', ({ detail: { drivable } }) => {
    const lost = !drivable && !finishing && desktop.state === 'connected';
    trouble(lost ? 'The window is not taking your input now.' : '');
  });

  const finish = async (state: 'done' | 'canceled', sign_out?: boolean) => {
    if (finishing) return;
    finishing = true;
    if (state === 'done') part('done').textContent = 'Finishing…';
    try {
      await routes.call('signInLinks.finish', { body: { pass, state, sign_out } });
    } catch (error) {
      part('done').textContent = 'Done';
      finishing = false;
      return void fail(error);
    }
    sessionStorage.removeItem(STORED);
    if (state === 'done') tell('All done', 'The Computer stays signed in. You can close this tab.');
    else
      tell(
        'Canceled',
        `${sign_out ? `The Computer is signed out of ${site}.` : 'A sign-in that went through still holds.'} You can close this tab.`,
      );
  };
  part('done').onclick = () => finish('done');
  let hasTyped = false;
  for (const type of ['keydown', 'input', 'paste']) desktop.addEventListener(type, () => (hasTyped = true));
  part('cancel').onclick = () =>
    hasTyped && site ? part('leaving').toggleAttribute('hidden') : finish('canceled');
  part('leave').onclick = () => finish('canceled');
  part('sign-out').onclick = () => finish('canceled', true);
  part('retry').onclick = () => takeControl().catch(fail);

  if (site) part('heading').textContent = `Sign in to ${site}`;
  part('reason').textContent = reason ?? 'When you are signed in, press Done.';
  part('promise').textContent =
    `No agent or program sees this window or what you type. Afterwards, those on the Computer “${computer}” can use the account.`;
  part('notice').hidden = true;
  part('desk').hidden = false;
  part('window').append(desktop);
}

obtainPass().then(
  (pass) => (pass ? showWindow(pass) : tellExpired()),
  (error: unknown) => (isExpired(error) ? tellExpired() : tell("The window didn't open", messageOf(error))),
);
