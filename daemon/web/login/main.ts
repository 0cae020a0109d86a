import './login.css';
import { messageOf } from '../../contract/errors.ts';
import type { SignInCheck, SignInPass } from '../../contract/sign-in.ts';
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

let hasEnded = false;

function tellEnd(title: string, text: string): void {
  hasEnded = true;
  sessionStorage.removeItem(STORED);
  tell(title, text);
}

function tellExpired(): void {
  if (hasEnded) return;
  sessionStorage.removeItem(STORED);
  tell(
    'This link no longer works',
    'It was already used, or the sign-in is over. Ask its sender for a new one.',
  );
}

function tellDone(check: SignInCheck | undefined): void {
  if (check?.state === 'signed_in')
    tellEnd('All done', 'The Computer stays signed in. You can close this tab.');
  else if (check?.state === 'signed_out')
    tellEnd('Not signed in', `${check.message} To try again, ask for a new link.`);
  else tellEnd('Done, but not confirmed', `${check?.message ?? ''} You can close this tab.`);
}

function setBusy(busy: boolean): void {
  Object.assign(part('done'), { disabled: busy, textContent: busy ? 'Finishing…' : 'Done' });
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

  let canceling = false;
  const done = async (stay_if_signed_out: boolean) => {
    finishing = true;
    part('unfinished').hidden = true;
    setBusy(true);
    const { state, check } = await routes
      .call('signInLinks.done', { body: { pass, stay_if_signed_out } })
      .finally(() => {
        finishing = canceling;
        setBusy(false);
      });
    if (state === 'done') return tellDone(check);
    if (canceling) return;
    if (state === 'canceled' || state === 'expired') return tellExpired();
    part('unfinished-text').textContent = `${check?.message ?? ''} Finish signing in, then press Done.`;
    part('unfinished').hidden = false;
  };
  /** It overtakes a Done that is still waiting. */
  const cancel = async (signOutOf?: string) => {
    finishing = canceling = true;
    const body = { pass, state: 'canceled', sign_out: Boolean(signOutOf) } as const;
    await routes.call('signInLinks.finish', { body }).catch((error) => {
      finishing = canceling = false;
      throw error;
    });
    const stays = signOutOf
      ? `The Computer is signed out of ${signOutOf}.`
      : 'A sign-in that went through still holds.';
    tellEnd('Canceled', `${stays} You can close this tab.`);
  };
  const offerToSignOut = async () => {
    if (!part('leaving').hidden) return void part('leaving').toggleAttribute('hidden');
    const { used, sites } = await routes.call('signInLinks.stakes', { body: { pass } });
    if (!used || !sites.length) return cancel();
    const names = new Intl.ListFormat('en').format(sites);
    part('leaving-text').textContent =
      `If you have signed in, the Computer stays signed in. Signing out ends every account that it has at ${names}, also from before, and closes those tabs in all its sessions.`;
    part('sign-out').onclick = () => cancel(names).catch(fail);
    part('leaving').hidden = false;
  };
  part('done').onclick = () => done(true).catch(fail);
  part('anyway').onclick = () => done(false).catch(fail);
  part('cancel').onclick = () => offerToSignOut().catch(fail);
  part('leave').onclick = () => cancel().catch(fail);
  part('retry').onclick = () => takeControl().catch(fail);

  if (site) part('heading').textContent = `Sign in to ${site}`;
  part('reason').textContent = reason ?? 'When you are signed in, press Done.';
  part('promise').textContent =
    `No agent or program sees this window or what you type. Afterwards, those on the Computer “${computer}” can use the account.`;
  part('notice').hidden = true;
  part('desk').hidden = false;
  part('window').append(desktop);
}

// Some keyboards lie over the page, and shrink only the visual viewport.
visualViewport?.addEventListener('resize', () => {
  const { height = 0, scale = 1 } = visualViewport ?? {};
  part('desk').style.setProperty('--in-sight', `${height * scale}px`);
  if (scale === 1) scrollTo(0, 0);
});

obtainPass().then(
  (pass) => (pass ? showWindow(pass) : tellExpired()),
  (error: unknown) => (isExpired(error) ? tellExpired() : tell("The window didn't open", messageOf(error))),
);
