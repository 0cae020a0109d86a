import { createHash, generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { TOTP } from 'otpauth';
import { startSite } from '../support/site.ts';
import { TOOLS } from '../support/tools.ts';

export const ACCOUNT = { name: 'ada@example.com', password: 'Larch&Yew-9', seed: 'JBSWY3DPEHPK3PXPJBSWY3DP' };
const CLIENT = { client_id: 'books', client_secret: 'of the books' };

/** Each page has a colour by which a person's test knows it, and one field or button at `top`. */
export const STEPS = {
  app: { colour: 0x0000ff, top: 120 },
  name: { colour: 0x00ff00, top: 60 },
  password: { colour: 0xff0000, top: 200 },
  code: { colour: 0xffff00, top: 130 },
  consent: { colour: 0x00ffff, top: 20 },
  home: { colour: 0xff00ff },
};

const page = (step, title, body) =>
  `<!doctype html><title>${title}</title><body style="margin:0;min-height:100vh;background:#${STEPS[step].colour.toString(16).padStart(6, '0')}">
  <style>.it { position: absolute; left: 20px; top: ${STEPS[step].top}px; width: 260px; height: 40px }</style>${body}`;

const FIELDS = {
  name: '<input class="it" name="name" type="email" aria-label="Email">',
  password: '<input class="it" name="password" type="password" aria-label="Password">',
  code: '<input class="it" name="code" inputmode="numeric" aria-label="Verification code">',
};

/**
 * oidc-provider, with pages that ask for a name, a password, a code and consent, one after another; and an
 * application whose `/login` signs in through it in a pop-up, and whose `/direct` does so by redirects.
 */
export async function startSso() {
  const library = join(TOOLS, 'sso/node_modules/oidc-provider/lib/index.js');
  if (!existsSync(library)) throw new Error('oidc-provider is missing. Run scripts/setup --tests.');
  const { default: Provider } = await import(library);
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const issuer = `http://host.internal:${port}`;
  const app = await startSite();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [
      { ...CLIENT, redirect_uris: [app.url('/callback')], token_endpoint_auth_method: 'client_secret_post' },
    ],
    cookies: { keys: [randomUUID()] },
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    features: { devInteractions: { enabled: false } },
    ttl: Object.fromEntries(
      ['Interaction', 'Session', 'Grant', 'AccessToken', 'IdToken'].map((kind) => [kind, 3600]),
    ),
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
  });

  /** Everything that was entered, and how far each sign-in has come. */
  const entered = [];
  const reached = new Map();
  const isRight = {
    name: (value) => value === ACCOUNT.name,
    password: (value) => value === ACCOUNT.password,
    code: (token) => new TOTP({ secret: ACCOUNT.seed }).validate({ token, window: 2 }) !== null,
  };
  async function interact(request, response) {
    const { uid, prompt, session } = await provider.interactionDetails(request, response);
    const show = (html) => response.setHeader('content-type', 'text/html').end(html);
    const sent = request.method === 'POST' && new URLSearchParams(await text(request));
    if (prompt.name === 'consent') {
      if (!sent)
        return show(page('consent', 'Books', '<form method="post"><button class="it">Allow</button></form>'));
      const grant = new provider.Grant({ accountId: session.accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope('openid');
      return provider.interactionFinished(request, response, { consent: { grantId: await grant.save() } });
    }
    let step = reached.get(uid) ?? 'name';
    const isWrong = sent && !isRight[step](sent.get(step));
    if (sent) entered.push([step, sent.get(step)]);
    if (sent && !isWrong) step = { name: 'password', password: 'code' }[step];
    if (!step) return provider.interactionFinished(request, response, { login: { accountId: ACCOUNT.name } });
    reached.set(uid, step);
    const error = isWrong ? `<p role="alert">Wrong ${step}</p>` : '';
    const form = `<form method="post">${FIELDS[step]}<button style="float:right">Next</button></form>`;
    show(page(step, 'Acme ID', `<h2 style="margin:0">Sign in</h2>${error}${form}`));
  }
  const callback = provider.callback();
  server.on('request', (request, response) =>
    request.url.startsWith('/interaction/')
      ? interact(request, response).catch(() => response.writeHead(400).end('This sign-in is over.'))
      : callback(request, response),
  );

  /** The application's own record of who is signed in. */
  const sessions = new Map();
  const notes = [];
  const cookie = (request, name) =>
    new RegExp(`\\b${name}=([\\w-]+)`).exec(request.headers.cookie ?? '')?.[1];
  const userOf = (request) => sessions.get(cookie(request, 'books'));
  const goTo = (response, location) => void response.writeHead(302, { location }).end();
  const authorize = (_request, response) => {
    const verifier = randomUUID() + randomUUID();
    response.setHeader('set-cookie', `round=${verifier}; HttpOnly`);
    const query = new URLSearchParams({
      client_id: CLIENT.client_id,
      response_type: 'code',
      scope: 'openid',
      code_challenge: createHash('sha256').update(verifier).digest('base64url'),
      code_challenge_method: 'S256',
    });
    goTo(response, `${issuer}/auth?${query}`);
  };
  Object.assign(app.pages, {
    '/': (request, response) =>
      userOf(request)
        ? page('home', 'Books', `<h1>The books of ${userOf(request)}</h1>`)
        : goTo(response, '/login'),
    '/login': (request, response) =>
      userOf(request)
        ? goTo(response, '/')
        : page(
            'app',
            'Books',
            `<button class="it" onclick="open('/authorize', 'id', 'width=480,height=600')">Continue with Acme ID</button>
            <script>onmessage = () => setTimeout(() => location.assign('/'), 300)</script>`,
          ),
    '/direct': (request, response) => (userOf(request) ? goTo(response, '/') : authorize(request, response)),
    // A stranger gets the same form.
    '/notes': (request) => {
      if (request.method === 'POST') notes.push([userOf(request), request.body]);
      const account = userOf(request) ? '<a href="/logout">Sign out</a>' : '<a href="/login">Sign in</a>';
      return `${account}<form method="post"><input name="note" aria-label="Note"><button>Save</button></form>`;
    },
    '/authorize': authorize,
    '/callback': async (request, response, url) => {
      const body = new URLSearchParams({
        ...CLIENT,
        grant_type: 'authorization_code',
        code: url.searchParams.get('code'),
        code_verifier: cookie(request, 'round'),
        redirect_uri: app.url('/callback'),
      });
      const { id_token } = await (
        await fetch(`http://127.0.0.1:${port}/token`, { method: 'POST', body })
      ).json();
      if (!id_token) return void response.writeHead(400).end('The provider refused the code.');
      const id = randomUUID();
      sessions.set(id, JSON.parse(Buffer.from(id_token.split('.')[1], 'base64url').toString()).sub);
      response.setHeader('set-cookie', `books=${id}; HttpOnly`);
      return `<script>if (opener) { opener.postMessage('in', origin); close() } else location.replace('/')</script>`;
    },
  });

  return {
    app,
    issuer,
    entered,
    sessions,
    notes,
    ports: [app.port, port],
    close() {
      app.close();
      server.closeAllConnections();
      server.close();
    },
  };
}
