import type { Owner } from './runtime.ts';

/** In the gap that Debian and systemd both leave unassigned, and within a container's 65,536 ids. */
const UNASSIGNED_ID = 65_520;

export const SANDBOX_HOME = '/home/conifer';

/** What every program in a sandbox starts with, beside a `PATH`. */
export const SANDBOX_ENV = { HOME: SANDBOX_HOME, USER: 'conifer', LANG: 'C.UTF-8' };

export function daemonIsRoot(): boolean {
  return process.geteuid?.() === 0;
}

/** Whom sandboxes run as: the daemon's user, unless that is root. */
export function sandboxOwner(): Owner {
  return {
    uid: process.geteuid?.() || UNASSIGNED_ID,
    gid: (!daemonIsRoot() && process.getegid?.()) || UNASSIGNED_ID,
  };
}

/** The files of `/etc` that name the sandbox's one user. */
export function accountFiles({ uid, gid }: Owner): Record<string, string> {
  return {
    passwd: [
      'root:x:0:0:root:/root:/usr/sbin/nologin',
      `conifer:x:${uid}:${gid}:Conifer:${SANDBOX_HOME}:/bin/bash`,
      'nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n',
    ].join('\n'),
    group: `root:x:0:\nconifer:x:${gid}:\nnogroup:x:65534:\n`,
  };
}
