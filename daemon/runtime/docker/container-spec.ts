import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ContainerCreateOptions, HostConfig } from 'dockerode';
import type { Config } from '../../contract/config/index.ts';
import { MIB } from '../../contract/config/limits.ts';
import type { Allowance } from '../../contract/config/runtime.ts';
import { accountFiles, SANDBOX_ENV, SANDBOX_HOME } from '../account.ts';
import { SHELL_OOM_SCORE, scratchBytes, shellAllowance } from '../allowance.ts';
import { linkSettings } from '../link-settings.ts';
import { packageFile } from '../package-files.ts';
import type { MachineSpec, Mount, Owner, TerminalSpec } from '../runtime.ts';
import { MAKE_NAMESPACES } from '../trial.ts';
import type { DesktopProfile } from './apparmor.ts';
import type { Dialect } from './dialect.ts';
import { HOST_ADDRESS, RELAY_MOUNT, relayCommands } from './host-ports.ts';
import type { Image } from './image.ts';
import { HOLD_LINK } from './network.ts';

export const INSTALLATION_LABEL = 'conifer.installation';
export const COMPUTER_LABEL = 'conifer.computer';

/** SELinux's labels would keep the containers from the Computer's directories and sockets. */
const CONFINED = ['no-new-privileges', 'label=disable'];

/** Newer versions of nft exit when they carry a file capability, so setpriv carries it and hands it on. */
const NFT = [
  '/usr/libexec/conifer/setpriv',
  '--inh-caps=+net_admin',
  '--ambient-caps=+net_admin',
  '/usr/sbin/nft',
];
/** A user's own image may be built on one of Conifer's that has neither that setpriv nor its label. */
const NFT_OF_OLDER_IMAGES = ['/usr/libexec/conifer/nft'];
const NET_ADMIN_LABEL = 'conifer.net-admin';

/** It costs only what is used. Chromium draws into it, and the engines' 64 MB crashes tall pages. */
const DESKTOP_SCRATCH_BYTES = 8192 * MIB;

export interface ContainerSpecOptions {
  spec: MachineSpec;
  installationId: string;
  image: Image;
  owner: Owner;
  config: Config;
  dialect: Dialect;
}

export function envList(env: Record<string, string> = {}): string[] {
  return Object.entries(env).map(([name, value]) => `${name}=${value}`);
}

/** What the engine is asked for: every setting of a machine's containers. */
export class ContainerSpec {
  readonly relayDir: string;
  private readonly etc: string;

  constructor(private readonly options: ContainerSpecOptions) {
    this.relayDir = join(options.spec.dir, 'run/machine/host');
    this.etc = join(options.spec.dir, 'run/machine/etc');
  }

  /** Makes what the containers mount. */
  async prepare(): Promise<void> {
    await Promise.all([this.relayDir, this.etc].map((dir) => mkdir(dir, { recursive: true })));
    const files = Object.entries(accountFiles(this.options.owner));
    await Promise.all(files.map(([name, text]) => writeFile(join(this.etc, name), text)));
  }

  /** It holds the network. The desktop's programs join it by exec. */
  desktop(profile: DesktopProfile = 'default'): ContainerCreateOptions {
    const { spec, config } = this.options;
    const script = [...relayCommands(spec.network), HOLD_LINK];
    const mounts = [...spec.mounts, { source: this.relayDir, target: RELAY_MOUNT, readOnly: true }];
    return this.container(
      'desktop',
      { Entrypoint: ['bash', '-c', script.join('\n')], Hostname: spec.hostname, StdinOnce: true },
      {
        ...this.filesystem(mounts, DESKTOP_SCRATCH_BYTES),
        ...this.limits(config.resources.desktop),
        ...this.desktopSecurity(profile),
        ExtraHosts: [`host.internal:${HOST_ADDRESS}`],
        Sysctls: linkSettings(),
      },
    );
  }

  /** Makes the namespaces of Chromium's sandbox, confined as a desktop would be, and ends. */
  probe(profile: DesktopProfile): ContainerCreateOptions {
    return this.container(
      'probe',
      { Entrypoint: MAKE_NAMESPACES },
      { ...this.desktopSecurity(profile), NetworkMode: 'none' },
    );
  }

  shell(desktop: string, { argv, env, cwd, mounts, cols, rows }: TerminalSpec): ContainerCreateOptions {
    const { config, dialect } = this.options;
    const allowance = shellAllowance(config);
    // The count of processes is of all the Computer's here, since its containers share a user namespace.
    const rlimits = `ulimit -d ${allowance.memory_mb * 1024} -u ${config.resources.desktop.processes} 2>&-;`;
    // The engine sizes a terminal only once its program runs.
    const script = `${dialect.hasCgroups ? '' : rlimits} stty cols ${cols} rows ${rows}; exec "$@"`;
    return this.container(
      'shell',
      {
        Entrypoint: ['bash', '-pc', script, 'terminal', ...argv],
        Env: envList({ ...SANDBOX_ENV, ...env }),
        WorkingDir: cwd,
        Tty: true,
      },
      {
        ...this.filesystem(mounts, scratchBytes(allowance)),
        ...this.limits(allowance),
        ...this.beside(desktop),
        OomScoreAdj: SHELL_OOM_SCORE,
      },
    );
  }

  /** Runs nft on the desktop's network and ends. It alone holds a capability, and it mounts nothing. */
  firewall(desktop: string, rules: string): ContainerCreateOptions {
    const nft = this.options.image.labels[NET_ADMIN_LABEL] === 'setpriv' ? NFT : NFT_OF_OLDER_IMAGES;
    return this.container(
      'firewall',
      { Entrypoint: [...nft, '--', rules] },
      {
        ...this.beside(desktop),
        CapAdd: ['NET_ADMIN'],
        // An init would lose the capability before the entry point could take it up.
        Init: false,
        SecurityOpt: this.options.dialect.keepsFileCapabilities ? CONFINED : [],
      },
    );
  }

  private container(
    role: string,
    settings: ContainerCreateOptions,
    host: HostConfig,
  ): ContainerCreateOptions {
    const { spec, installationId, image, owner } = this.options;
    return {
      name: `conifer-${spec.id}-${role}-${randomBytes(3).toString('hex')}`,
      Image: image.name,
      Labels: { [INSTALLATION_LABEL]: installationId, [COMPUTER_LABEL]: spec.id, 'conifer.role': role },
      User: `${owner.uid}:${owner.gid}`,
      Env: envList(SANDBOX_ENV),
      WorkingDir: SANDBOX_HOME,
      Cmd: [],
      OpenStdin: true,
      AttachStdin: true,
      AttachStdout: true,
      AttachStderr: true,
      StopSignal: 'SIGKILL',
      ...settings,
      HostConfig: {
        Init: true,
        CapDrop: ['ALL'],
        SecurityOpt: CONFINED,
        ReadonlyRootfs: true,
        IpcMode: 'private',
        // A log would hold CDP and terminal traffic.
        LogConfig: { Type: 'none', Config: {} },
        ...host,
      },
    };
  }

  private desktopSecurity(profile: DesktopProfile): HostConfig {
    const { dialect } = this.options;
    return {
      UsernsMode: dialect.usernsMode(),
      SecurityOpt: [
        ...CONFINED,
        ...(profile === 'default' ? [] : [`apparmor=${profile}`]),
        dialect.seccompOption(packageFile('images/seccomp.json')),
      ],
    };
  }

  private beside(desktop: string): HostConfig {
    return { NetworkMode: `container:${desktop}`, UsernsMode: this.options.dialect.usernsMode(desktop) };
  }

  private filesystem(mounts: Mount[], scratch: number): HostConfig {
    const account = ['passwd', 'group'].map((name) => ({
      source: join(this.etc, name),
      target: `/etc/${name}`,
      readOnly: true,
    }));
    const inMemory = ['/tmp', '/var/tmp', SANDBOX_HOME].filter(
      (path) => !mounts.some(({ target }) => target === path),
    );
    return {
      Mounts: [...account, ...mounts].map(({ source, target, readOnly = false }) => ({
        Type: 'bind',
        Source: source,
        Target: target,
        ReadOnly: readOnly,
      })),
      Tmpfs: Object.fromEntries(inMemory.map((path) => [path, `rw,exec,mode=1777,size=${scratch}`])),
      ShmSize: scratch,
    };
  }

  private limits({ memory_mb = 0, cpus = 0, processes }: Allowance): HostConfig {
    const { dialect } = this.options;
    if (!dialect.hasCgroups) return {};
    return {
      Memory: memory_mb * MIB,
      MemorySwap: memory_mb * MIB,
      // Docker refuses more than the host has.
      NanoCpus: Math.round(Math.min(cpus, dialect.cpus) * 1e9),
      PidsLimit: processes,
    };
  }
}
