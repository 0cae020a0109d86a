import { createHash, randomUUID } from 'node:crypto';
import type { ComputerHandle, SessionHandle } from '../../daemon/sdk/index.ts';
import { startSite } from '../../test/support/site.ts';
import { STORMS, stormPage } from '../../test/support/storms.ts';

/** Cookies are promised to outlast a kill from this long after they were set. */
const COOKIE_GRACE_MS = 1000;
const STORAGE_GRACE_MS = 2000;
const ACCOUNTS = 24;
const STORES = ['localStorage', 'IndexedDB'] as const;

/** With ?token it stores that in both stores. Then it shows what they hold. */
const STORAGE_PAGE = `<script type="module">
  const token = new URLSearchParams(location.search).get('token');
  const done = (request, event = 'success') => new Promise((resolve) => request.addEventListener(event, () => resolve(request.result)));
  const opening = indexedDB.open('soak');
  opening.onupgradeneeded = () => opening.result.createObjectStore('tokens');
  const transaction = (await done(opening)).transaction('tokens', 'readwrite');
  if (token) transaction.objectStore('tokens').put((localStorage.token = token), 'token');
  const [stored] = await Promise.all([done(transaction.objectStore('tokens').get('token')), done(transaction, 'complete')]);
  document.body.textContent = 'Holds ' + (localStorage.token ?? 0) + ' ' + (stored ?? 0);
</script><body>`;

const sha256 = (data: string | Uint8Array) => createHash('sha256').update(data).digest('hex');

interface Account {
  /** What the cookie may be: the last value that is sure, and all tried since. '' is signed out. */
  possible: string[];
  acknowledgedAt?: number;
}

/** Does work that must last, notes what the daemon acknowledged, and later checks that it is all there. */
export async function openLedger(random: (below: number) => number) {
  const site = await startSite({
    '/set': (_request, response, { searchParams }) => {
      response.setHeader('set-cookie', searchParams.get('cookie'));
      return 'Done';
    },
    '/show': 'Seen',
    '/storage': STORAGE_PAGE,
    ...Object.fromEntries(Object.keys(STORMS).map((kind) => [`/storm/${kind}`, stormPage(kind)])),
  });
  const accounts = Array.from({ length: ACCOUNTS }, (): Account => ({ possible: [''] }));
  const artifacts = new Map<string, string>();
  const skills = new Map<string, { version: number; text: string }>();
  const acknowledged = { sign_ins: 0, sign_outs: 0, storage_tokens: 0, skills: 0, artifacts: 0 };
  /** Tokens count up, so any from the last that is owed will do. */
  const tokens = { last: 0, owed: 0, written: [] as { token: number; at: number }[] };
  const inStorage = async (session: SessionHandle, query = '') => {
    await session.page.navigate(site.url(`/storage${query}`));
    await session.page.wait({ text: 'Holds' });
    return (
      /Holds (\d+) (\d+)/
        .exec((await session.page.read()).text)
        ?.slice(1)
        .map(Number) ?? []
    );
  };

  return {
    site,
    acknowledged,

    async changeSignIn(session: SessionHandle) {
      const index = random(ACCOUNTS);
      const account = accounts[index] as Account;
      const value = random(4) ? randomUUID() : '';
      const life = value ? ['', '; Max-Age=86400'][random(2)] : '; Max-Age=0';
      account.possible.push(value);
      account.acknowledgedAt = undefined;
      await session.page.navigate(
        site.url(`/set?${new URLSearchParams({ cookie: `a${index}=${value}; HttpOnly${life}` })}`),
      );
      account.acknowledgedAt = Date.now();
    },

    async rotateToken(session: SessionHandle) {
      const token = ++tokens.last;
      await inStorage(session, `?token=${token}`);
      tokens.written.push({ token, at: Date.now() });
    },

    stormUrl: () => site.url(`/storm/${Object.keys(STORMS)[random(Object.keys(STORMS).length)]}`),

    async addArtifact(session: SessionHandle) {
      const content = randomUUID().repeat(1 + random(20_000));
      artifacts.set((await session.artifacts.upload('soak.txt', content)).id, sha256(content));
      acknowledged.artifacts++;
    },

    async addSkill(computer: ComputerHandle, session: SessionHandle) {
      const [name, text] = [`skill-${random(10)}`, `Step ${random(1e9)}.`];
      const skill_md = `---\nname: ${name}\ndescription: A soak's skill.\n---\n${text}\n`;
      const { version } = await session.skills.register({ name, skill_md, reason: 'soak' });
      await computer.skills.activate(name, version);
      skills.set(name, { version, text });
      acknowledged.skills++;
    },

    /** Call at the kill: it settles which sign-ins are old enough to be owed. */
    mark() {
      const old = tokens.written.splice(0).filter(({ at }) => Date.now() - at >= STORAGE_GRACE_MS);
      tokens.owed = old.at(-1)?.token ?? tokens.owed;
      acknowledged.storage_tokens += old.length;
      for (const account of accounts) {
        if (Date.now() - (account.acknowledgedAt ?? Number.NaN) >= COOKIE_GRACE_MS) {
          account.possible = account.possible.slice(-1);
          acknowledged[account.possible[0] ? 'sign_ins' : 'sign_outs']++;
        }
        account.acknowledgedAt = undefined;
      }
    },

    async losses(computer: ComputerHandle, session: SessionHandle): Promise<string[]> {
      const lost: string[] = [];
      site.requests.length = 0;
      await session.page.navigate(site.url('/show'));
      const sent = new URLSearchParams(
        site.requests.find(({ path }) => path === '/show').headers.cookie?.replaceAll('; ', '&'),
      );
      accounts.forEach((account, index) => {
        const value = sent.get(`a${index}`) ?? '';
        if (!account.possible.includes(value))
          lost.push(`account ${index} is "${value}", not ${account.possible}`);
        // What is seen now may still be too young to be owed at the next kill.
        account.possible = [...account.possible.filter((other) => other !== value), value];
      });

      const held = await inStorage(session);
      for (const [index, store] of STORES.entries())
        if (!((held[index] ?? 0) >= tokens.owed))
          lost.push(`${store} holds token ${held[index]}, not ${tokens.owed}`);

      const listed = new Set((await computer.artifacts.list()).map(({ id }) => id));
      for (const id of artifacts.keys()) if (!listed.has(id)) lost.push(`artifact ${id} is gone`);
      for (const [id, hash] of [...artifacts].slice(-5)) {
        if (listed.has(id) && sha256(await computer.artifacts.read(id)) !== hash)
          lost.push(`artifact ${id} changed`);
      }

      const active = new Map((await computer.skills.list()).map(({ name, version }) => [name, version]));
      for (const [name, { version, text }] of skills) {
        const kept = await computer.skills.get(name, version).catch(() => undefined);
        if (!kept?.body.includes(text) || (active.get(name) ?? 0) < version)
          lost.push(`${name} ${version} is gone`);
      }
      return lost;
    },
  };
}
