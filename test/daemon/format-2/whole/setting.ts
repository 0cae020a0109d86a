// What the recording and the test share: the site, and the ways to ask what a home holds.
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { startShop } from '../../../runs/shop.ts';
import { startShop as startFirstShop } from '../../format-1/shop.ts';

/** The shop of the batches, which wants a sign-in, with the first fixture's page that stores things. */
export async function startSetting() {
  const [shop, first] = [await startShop(), await startFirstShop()];
  first.close();
  Object.assign(shop.site.pages, { '/storage': first.pages['/storage'], '/did': first.pages['/did'] });
  return Object.assign(shop, { token: 'first', stored: first.done });
}

const sha256 = async (bytes) =>
  createHash('sha256')
    .update(await buffer(await bytes))
    .digest('hex');

/** Everything that an export carried in that release too. */
export async function askSkills({ skills }) {
  const versions = await skills.versions();
  return {
    versions,
    folders: await Promise.all(versions.map(({ name, version }) => skills.export(name, version))),
  };
}

export async function askAll(conifer) {
  const computer = conifer.computer('work');
  const { artifacts, batches, runs } = computer;
  const { agent, handoffs } = computer.session('desk');
  const each = async (list, ask) => Promise.all((await list).map(ask));
  return {
    ...(await askSkills(computer)),
    computers: (await conifer.computers.list()).map(({ id, name, persistent }) => ({ id, name, persistent })),
    key: (await conifer.keys.list()).filter(({ name }) => name !== 'tests'),
    settings: await computer.settings.get(),
    vault: await computer.vault.list(),
    passkeys: await computer.passkeys.list(),
    stepPicture: await sha256(computer.skills.picture('recorded', 1, 1)),
    artifacts: await each(artifacts.list(), async (info) => ({
      info,
      bytes: await sha256(artifacts.stream(info.id)),
    })),
    runs: await each(runs.list(), async (run) => {
      const trace = await runs.trace(run.id);
      const pictured = trace.filter(({ picture }) => picture);
      return {
        run,
        trace,
        pictures: await each(pictured, ({ number }) => sha256(runs.picture(run.id, number))),
      };
    }),
    batches: await each(batches.list(), async (batch) => ({
      batch,
      rows: await runs.list({ batch: batch.id }),
    })),
    // Its time will have come one day.
    schedules: (await computer.schedules.list()).map(({ next_at: _, ...schedule }) => schedule),
    webhooks: await computer.webhooks.list(),
    turns: await agent.turns(),
    events: (await agent.eventPage({ limit: 500 })).events.filter(({ type }) => type !== 'frame'),
    handoffs: await each((await handoffs.list()).handoffs, ({ handoff_id }) => handoffs.get(handoff_id)),
  };
}

/** Serves a page that makes and uses passkeys, which need localhost or TLS. */
export async function openPasskeyPage({ files, shell, page }) {
  const challenge = 'challenge: new Uint8Array(16)';
  await files.write(
    'index.html',
    `<button onclick="navigator.credentials.create({ publicKey: { ${challenge}, rp: { name: 'Shop' },
      authenticatorSelection: { residentKey: 'required' }, pubKeyCredParams: [{ type: 'public-key', alg: -7 }],
      user: { id: new Uint8Array(4), name: 'ada', displayName: 'Ada' } } })">Add</button>
    <button onclick="navigator.credentials.get({ publicKey: { ${challenge} } }).then(({ id }) => document.title = id)">Use</button>`,
  );
  await shell.exec(
    'python3 -m http.server 8123 &>/dev/null & until curl -s localhost:8123; do sleep 0.1; done',
  );
  await page.navigate('http://localhost:8123/');
}
