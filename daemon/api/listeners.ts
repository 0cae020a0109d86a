import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { ConiferError, messageOf } from '../contract/errors.ts';
import { localConnections } from './authorize.ts';

const MAX_SOCKET_PATH_BYTES = 107;

export interface Listeners {
  url: string;
  close(): Promise<void>;
}

/** Serves `app` on a TCP address and on the unix socket. The caller holds the home's lock. */
export async function listen(
  app: FastifyInstance,
  { address, socketPath, connections }: { address: string; socketPath: string; connections: number },
): Promise<Listeners> {
  if (Buffer.byteLength(socketPath) > MAX_SOCKET_PATH_BYTES) {
    throw new Error(
      `${socketPath} is longer than a socket's path may be (107 bytes). Choose a shorter --home.`,
    );
  }
  const open = new Set<Socket>();
  app.server.on('connection', (socket: Socket) => {
    open.add(socket);
    socket.once('close', () => open.delete(socket));
  });
  // The unix socket stays open to the operator whatever floods the port.
  app.server.maxConnections = connections * 2;
  app.addHook('onRequest', async (request, reply) => {
    if (open.size <= connections || localConnections.has(request.raw.socket)) return;
    void reply.header('connection', 'close');
    throw new ConiferError('connection-limit', `Over ${connections} connections are open. Close some first.`);
  });

  const { hostname, port } = new URL(`tcp://${address}`);
  await app.listen({ host: hostname.replace(/[[\]]/g, ''), port: Number(port) }).catch((error) => {
    throw new Error(
      `Can't listen on ${address} (${messageOf(error)}). Choose another with --listen HOST:PORT.`,
    );
  });

  const local = createServer({ allowHalfOpen: true }, (socket) => {
    localConnections.add(socket);
    app.server.emit('connection', socket);
  });
  rmSync(socketPath, { force: true });
  // The file appears within listen(), and must never be open to others.
  const mask = process.umask(0o177);
  local.listen(socketPath);
  process.umask(mask);
  await once(local, 'listening');
  chmodSync(socketPath, 0o600);

  const reachable = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' }[hostname] ?? hostname;
  return {
    url: `http://${reachable}:${(app.server.address() as AddressInfo).port}`,
    async close() {
      local.close();
      for (const socket of open) socket.destroy();
      await app.close();
    },
  };
}
