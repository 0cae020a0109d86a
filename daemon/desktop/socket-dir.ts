import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';

/** Where the desktop's programs see the directory of their sockets. X insists on this path. */
export const SOCKET_MOUNT = '/tmp/.X11-unix';

export function socketDir(runDir: string): string {
  return join(runDir, 'desktop');
}

/** Connects through the directory's descriptor: a socket's path has 108 bytes at most, and homes can be deep. */
export async function connectIn(dir: string, name: string): Promise<Socket> {
  const handle = await open(dir);
  try {
    const socket = connect(`/proc/self/fd/${handle.fd}/${name}`);
    await once(socket, 'connect');
    return socket;
  } finally {
    await handle.close();
  }
}
