// All that differs between Docker Engine and Podman.
import { readFileSync, statSync } from 'node:fs';
import type { DockerVersion } from 'dockerode';
import { ConiferError } from '../../contract/errors.ts';

/** The part of `GET /info` that matters here. */
export interface EngineInfo {
  SecurityOptions?: string[];
  CgroupVersion?: string;
  CgroupDriver?: string;
  Rootless?: boolean;
  NCPU: number;
}

export interface Dialect {
  readonly name: string;
  readonly cpus: number;
  /** Whether containers get cgroups, without which there are no limits and no freezer. */
  readonly hasCgroups: boolean;
  /** Whether the engine confines containers with AppArmor. */
  readonly hasAppArmor: boolean;
  /** Whether a file's capabilities still count under `no-new-privileges`. */
  readonly keepsFileCapabilities: boolean;
  /** The keys that would end an attachment, where a terminal's Ctrl-P Ctrl-Q belong to its program. */
  readonly detachKeys: string;
  /** The user namespace in which the sandboxes' user has the same id as on the host. */
  usernsMode(desktop?: string): string;
  seccompOption(profile: string): string;
}

export function dialectOf(version: DockerVersion, info: EngineInfo, socket: string): Dialect {
  const rootless = Boolean(info.Rootless || info.SecurityOptions?.includes('name=rootless'));
  const hasAppArmor = Boolean(info.SecurityOptions?.some((option) => option.startsWith('name=apparmor')));
  const podman = version.Components?.some(({ Name }) => Name === 'Podman Engine');
  if (podman) {
    if (rootless) assertOwn(socket);
    return {
      name: `${rootless ? 'rootless ' : ''}Podman ${version.Version}`,
      cpus: info.NCPU,
      // With no systemd to delegate a cgroup, rootless Podman takes limits and then fails on them.
      hasCgroups: !rootless || (info.CgroupVersion === '2' && info.CgroupDriver === 'systemd'),
      hasAppArmor,
      keepsFileCapabilities: true,
      detachKeys: '',
      usernsMode: (desktop) => (!rootless ? 'host' : desktop ? `container:${desktop}` : 'keep-id'),
      seccompOption: (profile) => `seccomp=${profile}`,
    };
  }
  if (rootless) {
    throw new ConiferError(
      'runtime-unavailable',
      "Rootless Docker gives your files only to a container's root, and Computers don't run as root. Use rootless Podman, the system's Docker Engine, or --runtime bubblewrap.",
    );
  }
  return {
    name: `Docker Engine ${version.Version}`,
    cpus: info.NCPU,
    hasCgroups: info.CgroupDriver !== 'none',
    hasAppArmor,
    keepsFileCapabilities: Number.parseInt(version.Version, 10) >= 25,
    // Docker can't be told "none", and holds back the first key of the sequence until the next comes.
    detachKeys: 'ctrl-^,ctrl-@,ctrl-_,ctrl-^,ctrl-@,ctrl-@,ctrl-_,ctrl-_',
    usernsMode: () => 'host',
    seccompOption: (profile) => `seccomp=${JSON.stringify(JSON.parse(readFileSync(profile, 'utf8')))}`,
  };
}

/** A rootless engine can mount only its own user's files. */
function assertOwn(socket: string): void {
  const { uid } = statSync(socket);
  if (uid === process.geteuid?.()) return;
  throw new ConiferError(
    'runtime-unavailable',
    `The engine at ${socket} is rootless and belongs to user ${uid}. Run Conifer as that user.`,
  );
}
