import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { accountFiles, SANDBOX_HOME } from '../account.ts';
import type { MachineSpec, Mount, Owner } from '../runtime.ts';
import type { StagingMounts } from './as-owner.ts';
import { SYSTEM_PATH } from './host-process.ts';
import { UPLINK } from './network.ts';

/** Where the holder has the Computer's directory, whose real path the sandboxes' user may be unable to walk. */
const COMPUTER = '/computer';
const ETC = 'run/machine/etc';
const NODE = '/opt/node';

export const SANDBOX_PATH = `${NODE}/bin:${SYSTEM_PATH}`;

/** What programs need of the host's `/etc`. None of it is private. */
const HOST_ETC = [
  'alternatives',
  'ca-certificates',
  'crypto-policies',
  'fonts',
  'pki/ca-trust',
  'pki/tls/certs',
  'ssl/certs',
];
const COPIED_ETC = [
  'ld.so.cache',
  'localtime',
  'mime.types',
  'os-release',
  'pki/tls/cert.pem',
  'protocols',
  'services',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
];

const readOnly = (source: string, target = source) => ['--ro-bind', source, target];
const inUsr = (path: string) => path.startsWith('/usr/');

/** `/usr`, and the top-level names that lead into it or stand beside it. */
function system(): string[] {
  return ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'].flatMap((path) => {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (!entry) return [];
    return entry.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : readOnly(path);
  });
}

/** The daemon's own Node.js with its npm, and nothing else of the home or prefix that it lies in. */
function ownNode(staging: StagingMounts): string[] {
  const node = join(staging.to(dirname(process.execPath)), basename(process.execPath));
  const npm = join(process.execPath, '../../lib/node_modules/npm');
  const links = ['npm', 'npx'].map((name) => [
    '--symlink',
    `../npm/bin/${name}-cli.js`,
    `${NODE}/bin/${name}`,
  ]);
  return [
    ...readOnly(node, `${NODE}/bin/node`),
    ...(existsSync(npm) ? [...readOnly(staging.to(npm), `${NODE}/npm`), ...links.flat()] : []),
  ];
}

/**
 * What a machine's processes see, as bubblewrap's arguments. The holder gathers it from the host,
 * and each sandbox then takes its share from the holder.
 */
export class Filesystem {
  private readonly system = system();
  private readonly hostEtc = HOST_ETC.map((name) => `/etc/${name}`).filter((path) => existsSync(path));
  private readonly etc: string;
  private readonly needsNode = !inUsr(process.execPath);
  private readonly desktopExtras: string[];

  constructor(
    private readonly spec: MachineSpec,
    private readonly home: string,
    chromium: string | undefined,
  ) {
    this.etc = join(spec.dir, ETC);
    const browser = chromium && !inUsr(chromium) ? [dirname(chromium)] : [];
    const fontCaches = ['/var/cache/fontconfig'].filter((path) => existsSync(path));
    this.desktopExtras = [...browser, ...fontCaches];
  }

  /** Writes the made-up `/etc`. */
  async prepare(user: Owner): Promise<void> {
    const files = {
      ...accountFiles(user),
      hostname: `${this.spec.hostname}\n`,
      hosts: `127.0.0.1 localhost ${this.spec.hostname}\n::1 localhost\n${UPLINK.host} host.internal\n`,
      'resolv.conf': `nameserver ${UPLINK.resolvers[0]}\n`,
      'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
      // Debian's launcher fails with no file here, and without this flag turns every extension off.
      'chromium.d/conifer': 'CHROMIUM_FLAGS=--enable-remote-extensions\n',
    };
    const mountPoints = [...this.hostEtc, ...this.spec.mounts.map(({ target }) => target), '/etc/chromium.d'];
    for (const path of mountPoints.filter((path) => path.startsWith('/etc/'))) {
      await mkdir(join(this.etc, relative('/etc', path)), { recursive: true });
    }
    await Promise.all([
      ...Object.entries(files).map(([name, text]) => writeFile(join(this.etc, name), text)),
      ...COPIED_ETC.filter((name) => existsSync(`/etc/${name}`)).map((name) =>
        cp(`/etc/${name}`, join(this.etc, name), { dereference: true }),
      ),
    ]);
  }

  holder(staging: StagingMounts): string[] {
    const computer = staging.to(this.spec.dir);
    const home = existsSync(this.home) ? realpathSync(this.home) : '';
    return [
      ...this.system,
      // Sandboxes see all of /usr, where some keep their services' state.
      ...(inUsr(home) ? ['--tmpfs', home] : []),
      ...readOnly(join(computer, ETC), '/etc'),
      ...this.hostEtc.flatMap((path) => readOnly(path)),
      ...(this.needsNode ? ownNode(staging) : []),
      ...this.desktopExtras.flatMap((dir) => readOnly(staging.to(dir), dir)),
      ...readOnly('/sys/devices/system/cpu'),
      // The kernel mounts a new /proc only where a whole one is in view.
      ...['--bind', '/proc', '/proc', '--dev-bind', '/dev', '/dev', '--dir', '/tmp'],
      ...['--bind', computer, COMPUTER],
    ];
  }

  desktop(): string[] {
    return this.sandbox(
      this.desktopExtras.flatMap((dir) => readOnly(dir)),
      this.spec.mounts,
      [],
    );
  }

  /** `scratchBytes` caps each directory that lives in memory. */
  shell(mounts: Mount[], scratchBytes?: number): string[] {
    const size = scratchBytes ? ['--size', `${scratchBytes}`] : [];
    return this.sandbox(this.needsNode ? readOnly(NODE) : [], mounts, size);
  }

  private sandbox(extras: string[], mounts: Mount[], size: string[]): string[] {
    return [
      ...this.system,
      ...readOnly('/etc'),
      ...readOnly('/sys/devices/system/cpu'),
      ...['--proc', '/proc', '--dev', '/dev'],
      ...['/dev/shm', '/tmp', SANDBOX_HOME].flatMap((path) => [...size, '--tmpfs', path]),
      ...['--symlink', '../tmp', '/var/tmp'],
      ...extras,
      ...mounts.flatMap(({ source, target, readOnly }) => [
        readOnly ? '--ro-bind' : '--bind',
        join(COMPUTER, relative(this.spec.dir, source)),
        target,
      ]),
      ...['--remount-ro', '/dev', '--remount-ro', '/'],
    ];
  }
}
