import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ownImage } from '../../daemon/runtime/docker/image.ts';
import { startAccountSite } from '../support/account-site.ts';
import { runCli, startDaemon } from '../support/daemon.ts';
import { administer, containersOf, engine } from './engine.ts';
import { openRuntime } from './machines.ts';

/** SIOCSIFFLAGS with no flag set, for every link but loopback. */
const LINK_DOWN = `
import fcntl, socket, struct
for _, name in socket.if_nameindex()[1:]: fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16s24x', name.encode()))`;

async function runtimeFor(config = {}) {
  const host = await openRuntime(config);
  onTestFinished(() => host.close());
  return host;
}

/** A socket that leads to the real engine while it is open, so that the engine can seem to die. */
async function startRelay() {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  const socket = join(dir, 'engine.sock');
  const links = new Set();
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const upstream = connect(engine.socket);
    for (const link of [client, upstream]) links.add(link.on('error', () => {}));
    client.pipe(upstream).pipe(client);
  });
  const open = () => once(server.listen(socket), 'listening');
  const cut = () => {
    server.close();
    for (const link of links) link.destroy();
  };
  onTestFinished(() => {
    cut();
    rmSync(dir, { recursive: true });
  });
  await open();
  return { socket, open, cut };
}

describe.runIf(engine)('the Docker runtime', () => {
  test('confines every container, and gives a shell only its own directory', async () => {
    const host = await runtimeFor();
    const machine = await host.start();
    await machine.open('sleep 600');
    const listed = await containersOf(machine.id);
    const all = await Promise.all(listed.map(({ Id }) => engine.docker.getContainer(Id).inspect()));
    expect(all.map(({ Config }) => Config.Labels['conifer.role']).sort()).toEqual(['desktop', 'shell']);
    for (const { Config, HostConfig, NetworkSettings } of all) {
      expect(Config.User).toBe(`${machine.owner.uid}:${machine.owner.gid}`);
      expect(Config.Labels['conifer.installation']).toBe(host.installationId);
      expect(HostConfig).toMatchObject({
        Privileged: false,
        Init: true,
        ReadonlyRootfs: true,
        LogConfig: { Type: 'none' },
      });
      expect(HostConfig.SecurityOpt).toContain('no-new-privileges');
      expect([HostConfig.CapAdd ?? [], Object.keys(NetworkSettings.Ports ?? {})]).toEqual([[], []]);
    }
    const shell = all.find(({ Config }) => Config.Tty);
    expect(shell.Mounts.map(({ Destination }) => Destination).sort()).toEqual([
      '/etc/group',
      '/etc/passwd',
      '/work',
    ]);
  });

  test("sweeps this installation's containers, and no other's", async () => {
    const [mine, theirs] = [await runtimeFor(), await runtimeFor()];
    const [left, kept] = await Promise.all([mine.start(), theirs.start()]);
    await left.open('sleep 600');
    await mine.runtime.sweep();
    expect(await containersOf(left.id)).toEqual([]);
    expect(await kept.run('echo alive')).toBe('alive');
  });

  test('notices an engine that dies, names the remedy, and works again when it is back', async () => {
    const relay = await startRelay();
    const host = await runtimeFor({ docker: { socket: relay.socket } });
    const machine = await host.start();
    const terminal = await machine.open('sleep 600');
    relay.cut();
    expect((await machine.lost).message).toContain('engine');
    await Promise.all([terminal.exited, machine.close()]);
    await expect(host.start()).rejects.toMatchObject({
      slug: 'runtime-unavailable',
      message: expect.stringContaining('systemctl start docker'),
    });
    await relay.open();
    await host.runtime.sweep();
    expect(await containersOf(machine.id)).toEqual([]);
  });

  test('gives a machine up when its network link goes, as it does with a dead helper', async () => {
    const machine = await (await runtimeFor()).start();
    await administer(machine, ['python3', '-c', LINK_DOWN]);
    expect((await machine.lost).message).toContain('network helper');
  });

  test('runs the image that the config names, and says so when the engine lacks it', async () => {
    const image = `conifer-test-${process.pid}`;
    const host = await runtimeFor({ docker: { image } });
    await expect(host.start()).rejects.toThrow(`no image ${image}`);
    await engine.docker.getImage(ownImage()).tag({ repo: image });
    const machine = await host.start();
    expect((await containersOf(machine.id))[0].Image).toContain(image);
    await machine.close();
    await engine.docker.getImage(image).remove();
  });

  test('says why an image did not build', async () => {
    const { code, stderr } = await runCli(['image', 'build', '--base', 'Not/A/Name']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('The image did not build')]);
  });

  test('takes over a Computer that bubblewrap made, signed in, and gives it back', async () => {
    const site = await startAccountSite();
    const daemon = await startDaemon({
      config: { runtime: 'bubblewrap', network: { host_ports: [site.port] } },
    });
    onTestFinished(() => Promise.all([daemon.close(), site.close()]));
    const computer = await daemon.conifer.computers.create({ name: 'work' });
    await site.signIn(computer, 'ada');
    for (const runtime of ['docker', 'bubblewrap']) {
      await daemon.stop();
      await daemon.start({ runtime });
      await computer.start();
      expect([(await daemon.conifer.status()).runtime, await site.whoIs(computer)]).toEqual([runtime, 'ada']);
    }
  });
});
