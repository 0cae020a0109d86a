import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export const LATENCY_MS = 50;

/** Puts a round trip before a port of loopback: half of it each way, and a whole one for each new connection. */
export async function startLatency(target: number) {
  const sockets = new Set<Socket>();
  const relay = (from: Socket, to: Socket, opensAt: number) => {
    sockets.add(from);
    let last = Promise.resolve();
    const later = (send: () => void) => {
      const ms = Math.max(0, opensAt - Date.now()) + LATENCY_MS / 2;
      const due = new Promise((resolve) => setTimeout(resolve, ms));
      last = last.then(() => due).then(send);
    };
    from.on('data', (chunk) => later(() => to.write(chunk)));
    from.on('error', () => {});
    from.on('close', () => later(() => sockets.delete(from) && to.end()));
  };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: target, host: '127.0.0.1', noDelay: true });
    relay(client, upstream, Date.now() + LATENCY_MS);
    relay(upstream, client, 0);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    /** A Computer knows this name, and the baselines are told of it. */
    url: (path = '/') => `http://host.internal:${port}${path}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
