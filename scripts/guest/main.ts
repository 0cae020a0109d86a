import assert from 'node:assert/strict';
import { accessSync, constants, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { connect } from '../../daemon/sdk/index.ts';
import { startAccountSite } from '../../test/support/account-site.ts';
import { assertIsolation, assertStored, type Scene, SHELL_LIMITS, store } from './checks.ts';
import { onlyOnce, prepareMedia, prepareSystem, RELEASE, run } from './disks.ts';
import { eventually, Guest } from './guest.ts';

const RUNTIMES = ['bubblewrap', 'docker'];
const CONFIG = '/etc/conifer/conifer.yaml';

const flags = new Command('scripts/vm')
  .description(
    'Upgrades the first release to this checkout on a Debian 13 guest, and checks the service there.',
  )
  .option(
    '--dir <path>',
    'where the prepared disks are kept; delete it to start afresh',
    '/var/cache/conifer-vm',
  )
  .addOption(new Option('--runtime <names...>', 'the runtimes to check').choices(RUNTIMES).default(RUNTIMES))
  .option('--no-kvm', 'emulate the processor even if the host has /dev/kvm')
  .option('--prepare', 'only prepare the disks')
  .option('--hold', 'after a failure, leave the guest running until Ctrl-C')
  .parse()
  .opts<{ dir: string; runtime: string[]; kvm: boolean; prepare?: true; hold?: true }>();

function hasKvm(): boolean {
  try {
    accessSync('/dev/kvm', constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

async function step(name: string, work: () => Promise<unknown>): Promise<void> {
  const started = Date.now();
  await work();
  console.log(`ok  ${name} (${Math.round((Date.now() - started) / 1000)} s)`);
}

const dir = resolve(flags.dir);
const kvm = flags.kvm && hasKvm();
mkdirSync(dir, { recursive: true });

/** A disk that starts as a copy of `base`, and leaves it unchanged. */
function overlay(name: string, base: string, format: string): string {
  run('qemu-img', ['create', '-q', '-f', 'qcow2', '-F', format, '-b', base, name], dir);
  return join(dir, name);
}

await prepareSystem(dir);
await onlyOnce(dir, 'booted disk', async () => {
  const disk = overlay('prepared.qcow2', 'system.img', 'raw');
  const guest = new Guest({ dir, disk, extra: join(dir, 'image/base.tar'), kvm });
  await guest.boot();
  await guest.sh('docker load </dev/vdb');
  await guest.shutDown();
});
if (flags.prepare) process.exit(0);

const guest = new Guest({
  dir,
  disk: overlay('run.qcow2', 'prepared.qcow2', 'qcow2'),
  extra: prepareMedia(dir),
  kvm,
});
const site = await startAccountSite();
site.pages['/who'] = '<title>Who</title><h1>Who</h1>';
let [token, url] = ['', ''];
const scene: Scene = {
  guest,
  site,
  get computer() {
    return connect({ url, token }).computer('work');
  },
};

async function boot(): Promise<void> {
  await guest.boot();
  url = `http://127.0.0.1:${await guest.tunnel(site.port)}`;
}

const running = () =>
  eventually(async () => {
    const { state, last_error } = await scene.computer.get();
    assert.equal(state, 'running', `The Computer is ${state}: ${last_error}`);
  });

async function configure(runtime: string): Promise<void> {
  const settings = { network: { host_ports: [site.port] }, resources: { shell: SHELL_LIMITS } };
  await guest.sh(`mkdir -p /etc/conifer; echo '${JSON.stringify({ runtime, ...settings })}' >${CONFIG}`);
}

const OUTAGES: Record<string, () => Promise<unknown>> = {
  restart: () => guest.sh('systemctl restart conifer'),
  reboot: () => guest.shutDown().then(boot),
  powercut: () => guest.cutPower().then(boot),
};

async function check(): Promise<void> {
  await step('boot', boot);
  console.log(
    await guest.sh('cat /etc/debian_version; uname -r; systemctl --version | sed 1q; docker -v; node -v'),
  );
  await step(`${RELEASE} writes a home`, async () => {
    await configure('bubblewrap');
    await guest.sh('sudo conifer service install; sudo conifer computer create work');
    token = /pk_[\w-]+/.exec(await guest.sh('sudo conifer key create vm'))?.[0] ?? '';
    await store(scene, 'released');
  });
  await step('npm install --global', () =>
    guest.sh('mount /dev/vdb /media; . /media/npm.env; npm install --global --offline /media/conifer.tgz'),
  );

  for (const runtime of flags.runtime) {
    await step(`${runtime}: service install`, async () => {
      if (runtime === 'docker') {
        // With no config, as on a new host, it must choose Docker by itself.
        assert.match(
          await guest.sh(`rm ${CONFIG}; sudo conifer service install --no-start`),
          /on the docker runtime/,
        );
      }
      await configure(runtime);
      const report = await guest.sh('sudo conifer service install');
      console.log(report);
      assert.doesNotMatch(report, /^(warn|fail) /m);
      await running();
    });
    await step(`${runtime}: the home of ${RELEASE} opens`, () => assertStored(scene, 'released'));
    await step(`${runtime}: sharing, isolation and limits`, () => assertIsolation(scene, runtime));
    for (const [name, outage] of Object.entries(OUTAGES)) {
      await step(`${runtime}: a sign-in, a skill and an artifact survive a ${name}`, async () => {
        await store(scene, runtime + name);
        await delay(2000);
        await outage();
        await running();
        await assertStored(scene, runtime + name);
      });
    }
    // The checks above signed in as others, and the next runtime looks for the first user again.
    await site.signIn(scene.computer, 'released');
  }
}

try {
  await check();
  console.log('All checks passed.');
  process.exit(0);
} catch (error) {
  console.error(error);
  console.error(
    await guest.sh('journalctl -u conifer -n 40 -o cat; dmesg | grep DENIED || true').catch(String),
  );
  if (!flags.hold) process.exit(1);
}
