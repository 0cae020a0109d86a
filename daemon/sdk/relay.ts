// The daemon never touches a path that a client names. This runs as the caller, and so may.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, stat } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { basename, join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { WebSocket } from 'ws';
import { messageOf } from '../contract/errors.ts';
import type { SessionHandle } from './session.ts';

export interface Relay {
  /** For `connectOverCDP(url, { isLocal: true })`. Whoever has it can have this user's files read. */
  url: string;
  close(): void;
}

export async function startRelay(session: SessionHandle): Promise<Relay> {
  const { WebSocket, WebSocketServer } = await import('ws');
  const [remote, path] = [await session.cdpUrl(), `/${randomUUID()}`];
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, path, maxPayload: 0 });
  server.on('connection', (client) => carry(session, client, new WebSocket(remote, { maxPayload: 0 })));
  await once(server, 'listening');
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    close() {
      for (const client of server.clients) client.close();
      server.close();
    },
  };
}

function carry(session: SessionHandle, client: WebSocket, daemon: WebSocket): void {
  const saves = new Map<string, Promise<boolean>>();
  let downloadPath: string | undefined;
  let toDaemon: Promise<unknown> = once(daemon, 'open').catch(() => {});
  client.on('error', () => {}).on('close', () => daemon.close());
  daemon.on('error', () => {}).on('close', () => client.close());

  const forward = async (text: string) => {
    const { id, method, params, sessionId } = JSON.parse(text);
    if (method === 'Browser.setDownloadBehavior') downloadPath = params.downloadPath ?? downloadPath;
    if (method !== 'DOM.setFileInputFiles') return daemon.send(text);
    await Promise.all(params.files.map((path: string) => upload(session, path))).then(
      (files) => daemon.send(JSON.stringify({ id, method, params: { ...params, files }, sessionId })),
      (error) =>
        client.send(JSON.stringify({ id, sessionId, error: { code: -32000, message: messageOf(error) } })),
    );
  };
  client.on('message', (data) => {
    toDaemon = toDaemon.then(() => forward(data.toString())).catch(() => client.close());
  });

  daemon.on('message', async (data) => {
    const text = data.toString();
    const event = text.startsWith('{"method":"Browser.downloadProgress"') && JSON.parse(text);
    const { guid, state, filePath } = event.params ?? {};
    if (state !== 'completed' || !downloadPath) return client.send(text);
    const saving =
      saves.get(guid) ??
      download(session, filePath, downloadPath, basename(guid)).then(
        () => true,
        () => false,
      );
    saves.set(guid, saving);
    client.send(
      JSON.stringify({ ...event, params: { ...event.params, state: (await saving) ? state : 'canceled' } }),
    );
  });
}

async function download(session: SessionHandle, path: string, dir: string, name: string): Promise<void> {
  await mkdir(dir, { recursive: true });
  await pipeline(await session.files.stream(path), createWriteStream(join(dir, name)));
}

/** Copies a file or a folder to the session, and resolves with its path there. */
async function upload(session: SessionHandle, path: string): Promise<string> {
  const there = join('uploads', randomUUID(), basename(path));
  const entries =
    (await stat(path)).isDirectory() && (await readdir(path, { recursive: true, withFileTypes: true }));
  const files = entries
    ? entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name))
    : [path];
  for (const file of files)
    await session.files.write(join(there, relative(path, file)), createReadStream(file), {
      size: (await stat(file)).size,
    });
  return there;
}
