// With the daemon as root, each of a machine's processes gives up root before it does anything else.
import { daemonIsRoot } from '../account.ts';
import type { Owner } from '../runtime.ts';

/** A directory that every host has and no sandbox needs, to mount over. */
const STAGING = '/sys/fs';

/**
 * The words that make the rest of a command run as the sandboxes' user. Before that, root runs the shell
 * commands of `setUp`, with `args`, in a mount namespace of the command's own.
 */
export function asOwner({ uid, gid }: Owner, setUp?: string, args: string[] = []): string[] {
  if (!daemonIsRoot()) return [];
  const script = `${setUp}; shift ${args.length}; exec "$@"`;
  return [
    ...(setUp
      ? ['unshare', '--mount', '--propagation=slave', '/bin/sh', '-ec', script, 'conifer', ...args]
      : []),
    ...['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups'],
  ];
}

/** Ways for the sandboxes' user into directories whose parents are closed to it, such as those in `/root`. */
export class StagingMounts {
  private readonly dirs: string[] = [];

  /** The path at which a command that `asOwner` begins finds this directory. */
  to(dir: string): string {
    return daemonIsRoot() ? `${STAGING}/${this.dirs.push(dir)}` : dir;
  }

  asOwner(owner: Owner): string[] {
    const binds = this.dirs.map(
      (_, index) => `mount -n --rbind -o X-mount.mkdir "$${index + 1}" ${STAGING}/${index + 1}`,
    );
    return asOwner(
      owner,
      [`mount -n -t tmpfs -o mode=755 staging ${STAGING}`, ...binds].join('; '),
      this.dirs,
    );
  }
}
