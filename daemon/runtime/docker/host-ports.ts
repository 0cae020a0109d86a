// No engine leads a container to the host's loopback, and most servers worth opening listen only there. So
// each port is relayed: socat on the Computer's own loopback, a unix socket, and then the daemon.
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import type { NetworkConfig } from '../../contract/config/runtime.ts';

export const HOST_ADDRESS = '127.77.0.2';
export const RELAY_MOUNT = '/run/conifer-host';

const openPorts = ({ access, host_ports }: NetworkConfig) =>
  access === 'none' ? [] : [...new Set(host_ports)];

/** The Computer's end, as lines of bash that return once it listens. */
export function relayCommands(network: NetworkConfig): string[] {
  return openPorts(network).flatMap((port) => {
    const listen = `TCP4-LISTEN:${port},bind=${HOST_ADDRESS},fork,reuseaddr,nodelay,backlog=512`;
    const inHex = port.toString(16).padStart(4, '0');
    return [
      `while :; do socat -b 65536 -t 3600 ${listen} UNIX-CONNECT:${RELAY_MOUNT}/${port}; sleep 1; done >&- 2>&- &`,
      `until grep -qi ':${inHex} ' /proc/net/tcp; do sleep 0.01; done`,
    ];
  });
}

/** The host's end. Resolves with the way to close it. */
export async function relayHostPorts(dir: string, network: NetworkConfig): Promise<() => Promise<void>> {
  const connections = new Set<Socket>();
  const join = (from: Socket, to: Socket) => {
    connections.add(from);
    from.on('error', () => to.destroy()).on('close', () => connections.delete(from));
    from.pipe(to);
  };
  // A socket's path has room for 108 bytes, and homes can be deep.
  const handle = await open(dir, 'r');
  const servers = openPorts(network).map((port) =>
    createServer({ allowHalfOpen: true }, (inside) => {
      const outside = connect({ host: '127.0.0.1', port, allowHalfOpen: true, noDelay: true });
      join(inside, outside);
      join(outside, inside);
    }).listen({ path: `/proc/self/fd/${handle.fd}/${port}`, writableAll: true }),
  );
  const close = async () => {
    for (const server of servers) server.close();
    for (const connection of connections) connection.destroy();
    await handle.close();
  };
  try {
    await Promise.all(servers.map((server) => once(server, 'listening')));
    return close;
  } catch (error) {
    await close();
    throw error;
  }
}
