import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAccountSite } from '../support/account-site.ts';
import { startDaemon } from '../support/daemon.ts';
import { filesHolding } from '../support/damage.ts';
import { STORMS, stormPage } from '../support/storms.ts';

let site, daemon, computer, dir;
beforeAll(async () => {
  site = await startAccountSite();
  site.pages['/neighbour'] =
    `<button onclick="document.cookie = 'user=' + location.hash.slice(1); this.textContent = 'Done'">Go</button>`;
  daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
  computer = await daemon.conifer.computers.create({ name: 'work' });
  dir = join(daemon.home, 'computers', computer.info.id);
});
afterAll(() => daemon.close().finally(site.close));

async function killAndStart() {
  await daemon.stop('SIGKILL');
  await daemon.start();
  await computer.start();
}

test.each(Object.keys(STORMS))(
  'during an endless storm of %s, a neighbour works and its sign-in is kept',
  async (kind) => {
    site.pages['/storm'] = stormPage(kind);
    const neighbour = await computer.sessions.create({ url: site.url(`/neighbour#${kind}`) });
    site.requests.length = 0;
    await computer.sessions.create({ url: site.url('/storm') });
    await expect.poll(() => site.requests.map(({ path }) => path)).toContain('/storming');
    // A storm's pace is fixed, so on a busy machine it takes much of the browser's time.
    expect((await neighbour.page.click({ name: 'Go' }, { timeout_ms: 60_000 })).text).toContain('Done');
    await expect
      .poll(() => readFileSync(join(dir, 'identity/cookies.jsonl'), 'utf8'))
      .toContain(`"value":"${kind}"`);
    await killAndStart();
    expect(await site.whoIs(computer)).toBe(kind);
  },
);

test('a token that rotates often in localStorage and IndexedDB comes back as it last was', async () => {
  site.pages['/tokens'] = `<body><script>
    const opening = indexedDB.open('db');
    opening.onupgradeneeded = () => opening.result.createObjectStore('s');
    const store = () => opening.result.transaction('s', 'readwrite').objectStore('s');
    const rotate = (button) => {
      const token = localStorage.token = 'token-' + (Number(localStorage.token?.slice(6) ?? 0) + 1);
      store().put(token, 'token').transaction.oncomplete = () => button.title = token;
    };
    opening.onsuccess = () => store().get('token').onsuccess = ({ target }) => document.body.append('holds ' + localStorage.token + ' ' + target.result);
  </script><button onclick="rotate(this)">Rotate</button>`;
  const { page } = await computer.sessions.create({ url: site.url('/tokens') });
  // Chromium's own pace allows 60 writes an hour, so the fourth would take minutes.
  for (let round = 1; round <= 5; round++) {
    await page.wait({ text: 'holds' });
    await page.click({ name: 'Rotate' });
    await expect
      .poll(() => filesHolding(join(dir, 'profile/Default/Local Storage'), `token-${round}`))
      .not.toEqual([]);
  }
  await killAndStart();
  const after = await computer.sessions.create({ url: site.url('/tokens') });
  await after.page.wait({ text: 'holds token-5 token-5' });
});
