import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';

/** Where the desktop's programs see the directory of their sockets. X insists on this path. */
export const SOCKET_MOUNT = '/tmp/.X11-unix';

export function socketDir(runDir: string): string {
  return join(runDir, 'desktop');
}

/** Connects through the directory's descriptor: a socket's path has 108 bytes at most, and homes can be deep. */
export async function connectIn(dir: string, name: string): Promise<Socket> {
  const descriptor = openSync(dir, 'r');
  try {
    const socket = connect(`/proc/self/fd/${descriptor}/${name}`);
    await once(socket, 'connect');
    return socket;
  } finally {
    closeSync(descriptor);
  }
}
