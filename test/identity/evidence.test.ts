// What a sign-in's result rests on, judged by whose account the site itself has.
import { afterAll, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';

const PASSWORD = 'correct horse-Battery9';
const LOGIN = `<form method="post" action="/session">
  <input name="email" type="email"><input name="password" type="password"><button>Sign in</button></form>`;
const OUT = '<a href="/logout">Sign out</a>';
const NAV = '<a href="/orders">Orders</a><a href="/people">People</a>';

const site = await startSite();
const daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
const { vault, identity } = await daemon.conifer.computers.create({});
afterAll(() => daemon.close().finally(site.close));

/** The site's own record: the account of each session. */
const accounts = new Map();
const userOf = ({ headers }) => accounts.get(/sid=(\w+)/.exec(headers.cookie ?? '')?.[1]);
const lastUser = () => userOf(site.requests.at(-1));
const goTo = (location) => (_request, response) => void response.writeHead(303, { location }).end();
const inside = (page) => (request, response) => {
  const shown = userOf(request) ? page : goTo('/enter');
  return typeof shown === 'function' ? shown(request, response) : shown;
};

/** `/enter` shows everyone the form, and any password leads to `/app`. The browser begins in the account of `user`. */
async function meet(pages, { value = PASSWORD, user = '' } = {}) {
  site.requests.length = 0;
  accounts.clear();
  accounts.set('old', user);
  await identity.import([{ name: 'sid', value: 'old', domain: 'host.internal' }]);
  const account = { username: 'ada@example.com', origins: [site.url()], url: site.url('/enter') };
  await vault.set('app', { type: 'password', value, ...account });
  Object.assign(site.pages, {
    '/': inside(goTo('/app')),
    '/app': inside(`${OUT}${NAV}`),
    '/enter': LOGIN,
    '/session': (request, response) => {
      if (new URLSearchParams(request.body).get('password') === PASSWORD) {
        accounts.set('new', 'ada');
        response.setHeader('set-cookie', 'sid=new');
      }
      goTo('/app')(request, response);
    },
    ...pages,
  });
}

test.each([
  ['says nothing', 'Our trees'],
  ['offers everyone a sign-in', '<a href="/enter">Sign in</a>'],
])("another account is not taken for the entry's where the first page %s", async (_how, first) => {
  await meet({ '/': first }, { value: 'outdated', user: 'bob' });
  const { status } = await vault.signIn('app');
  expect([lastUser(), status]).toEqual(['bob', 'unconfirmed']);
  // The page that showed the account would be checked beforehand from now on.
  await identity.signOut(site.url());
});

test('nor where the form gives way to a notice beside that account', async () => {
  const enter = () => (site.requests.some(({ method }) => method === 'POST') ? `${OUT}Try later` : LOGIN);
  await meet({ '/enter': enter }, { value: 'outdated', user: 'bob' });
  const { status } = await vault.signIn('app');
  expect([lastUser(), status]).toEqual(['bob', 'unconfirmed']);
});

test('a browser that held nothing of the site can have no other account', async () => {
  await meet({ '/': 'Our trees' });
  await identity.signOut(site.url());
  const { status } = await vault.signIn('app');
  expect([lastUser(), status]).toEqual(['ada', 'signed_in']);
});

test('a lapsed sign-in is renewed where everyone is shown the form', async () => {
  await meet({});
  const { status } = await vault.signIn('app');
  expect([lastUser(), status]).toEqual(['ada', 'signed_in']);
});

test("an account that a provider gives without the password is not taken for the entry's", async () => {
  await meet({
    '/enter': (request) => (userOf(request) ? OUT : '<a href="/provider">Continue with Acme</a>'),
    '/provider': (request, response) => {
      accounts.set('old', 'bob');
      goTo('/app')(request, response);
    },
  });
  const { status } = await vault.signIn('app');
  expect([lastUser(), status]).toEqual(['bob', 'no_form']);
});

test.each([
  ['new terms', `${OUT}${NAV}<h1>Our terms of service have changed</h1><button>I agree</button>`],
  ['a choice of second factor', `${OUT}<h1>Choose</h1><a href="/mfa/sms">Text</a><a href="/mfa/app">App</a>`],
  [
    'a question in any language',
    '<a href="/">Puut</a><form method="post">Hyväksytkö ehdot? <button>Kyllä</button></form>',
  ],
])('a page with %s before the account is no sign-in', async (_what, page) => {
  await meet({
    '/enter': (request, response) => (userOf(request) ? goTo('/step')(request, response) : LOGIN),
    '/app': inside(goTo('/step')),
    '/step': inside(page),
  });
  expect(await vault.signIn('app')).toMatchObject({ status: 'unconfirmed' });
});

test('nor is it where the form is shown to everyone, and only that page offers to sign out', async () => {
  await meet({ '/app': inside(`<title>Two-step verification</title>${OUT}Touch your key`) });
  expect(await vault.signIn('app')).toMatchObject({ status: 'unconfirmed' });
});

test.each([
  ['/approvals', OUT, 'signed_in'],
  ['/verified-suppliers', `<title>Challenges</title>${OUT}`, 'signed_in'],
  ['/orders/8c2fa91d', `${OUT}<input id="note-77d2fa10">`, 'signed_in'],
  ['/gifts', `${OUT}<input placeholder="One-time amount">`, 'signed_in'],
  ['/drawings', `<title>Design in progress</title>${NAV}`, 'signed_in'],
  ['/filters', `${OUT}${NAV}<form><input type="checkbox"><button>Apply</button></form>`, 'signed_in'],
  ['/approval', `${OUT}${NAV}`, 'unknown'],
  ['/login-history', NAV, 'unknown'],
  ['/inbox', `${NAV}Bob sent you a file`, 'unknown'],
  ['/challenge', `${OUT}Check your phone`, 'signed_out'],
  ['/users/sign_in', '<button>Use a passkey</button>', 'signed_out'],
])('a tab that is sent to %s is judged by more than a part of a word', async (path, page, state) => {
  await meet({ '/start': inside(goTo(path)), [path]: inside(page) }, { user: 'ada' });
  expect(await identity.check(site.url('/start'))).toMatchObject({ state });
});
