import { createHash, randomUUID } from 'node:crypto';
import type { ComputerHandle, SessionHandle } from '../../daemon/sdk/index.ts';
import { startSite } from '../../test/support/site.ts';

/** Cookies are promised to outlast a kill from this long after they were set. */
const COOKIE_GRACE_MS = 1000;
const ACCOUNTS = 24;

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
  });
  const accounts = Array.from({ length: ACCOUNTS }, (): Account => ({ possible: [''] }));
  const artifacts = new Map<string, string>();
  const skills = new Map<string, { version: number; text: string }>();
  const acknowledged = { sign_ins: 0, sign_outs: 0, skills: 0, artifacts: 0 };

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
