// What is asked of the engines that can't run here.
import { expect, test } from 'vitest';
import { Config } from '../../daemon/contract/config/index.ts';
import { ContainerSpec } from '../../daemon/runtime/docker/container-spec.ts';
import { dialectOf } from '../../daemon/runtime/docker/dialect.ts';

function containersFor(version, info = {}, labels = {}) {
  const network = { access: 'open', host_ports: [] };
  return new ContainerSpec({
    spec: { id: 'c', hostname: 'conifer', dir: '/c', mounts: [], network },
    installationId: 'i',
    image: { name: 'conifer', labels },
    owner: { uid: 1000, gid: 1000 },
    config: Config.parse({ resources: { desktop: { cpus: 64 }, shell: { memory_mb: 512, cpus: 0.5 } } }),
    dialect: dialectOf(version, { NCPU: 4, CgroupDriver: 'systemd', ...info }, import.meta.filename),
  });
}
const terminal = { argv: ['bash'], env: {}, cwd: '/work', mounts: [], cols: 80, rows: 24 };

test("Docker Engine gets the limits, the seccomp profile itself, and no mode that is only Podman's", () => {
  const containers = containersFor({ Version: '28.2.2' });
  const desktop = containers.desktop().HostConfig;
  expect(desktop).toMatchObject({ UsernsMode: 'host', Memory: 0, NanoCpus: 4e9, PidsLimit: 16_384 });
  const profile = JSON.parse(desktop.SecurityOpt.at(-1).replace('seccomp=', ''));
  const allowed = profile.syscalls.flatMap(({ names }) => names);
  expect(profile.defaultAction).toBe('SCMP_ACT_ERRNO');
  expect(['unshare', 'mount', 'bpf', 'keyctl'].filter((name) => allowed.includes(name))).toEqual(['unshare']);

  const shell = containers.shell('d', terminal);
  expect(shell.HostConfig).toMatchObject({
    NetworkMode: 'container:d',
    UsernsMode: 'host',
    Memory: 2 ** 29,
    MemorySwap: 2 ** 29,
    NanoCpus: 5e8,
    PidsLimit: 2048,
  });
  // Docker refuses both beside a shared network.
  expect([shell.Hostname, shell.HostConfig.ExtraHosts]).toEqual([undefined, undefined]);
});

test("a desktop gets the chosen AppArmor profile, and a shell always the engine's default", () => {
  const containers = containersFor({ Version: '26.1.5' });
  const profileOf = ({ HostConfig }) =>
    HostConfig.SecurityOpt.find((option) => option.startsWith('apparmor='));
  expect(profileOf(containers.desktop('conifer-desktop'))).toBe('apparmor=conifer-desktop');
  expect(profileOf(containers.desktop('default'))).toBeUndefined();
  expect(profileOf(containers.shell('d', terminal))).toBeUndefined();
});

test("an image built on an earlier one of Conifer's sets its rules with the nft that it has", () => {
  const entry = (labels) => containersFor({ Version: '26.1.5' }, {}, labels).firewall('d', '').Entrypoint[0];
  expect(entry({})).toBe('/usr/libexec/conifer/nft');
  expect(entry({ 'conifer.net-admin': 'setpriv' })).toBe('/usr/libexec/conifer/setpriv');
});

test('rootless Docker is refused with the alternatives', () => {
  expect(() => containersFor({ Version: '28.2.2' }, { SecurityOptions: ['name=rootless'] })).toThrow(
    'Use rootless Podman',
  );
});
