import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ConiferError } from '../contract/errors.ts';
import type { Machine, Program } from '../runtime/runtime.ts';
import { connectIn, SOCKET_MOUNT } from './socket-dir.ts';

export interface VncOptions {
  machine: Machine;
  /** The directory of the desktop's sockets. */
  dir: string;
  env: Record<string, string>;
}

const START_MS = 30_000;
const RETRY_MS = 15;

/** How soon it notices and sends a change. It can't speed up at a key, since it sees none. */
export const VNC_PACE = ['-wait', '8', '-defer', '0', '-nonap', '-sb', '0', '-xd_area', '0'];

function vncCommand(window: number, socket: string): [string, ...string[]] {
  return [
    'x11vnc',
    // X refuses shared-memory reads of a window that is off the screen.
    ...['-id', String(window), '-noshm'],
    // Without the second port it would listen on IPv6, in the network that shells share.
    ...['-unixsock', join(SOCKET_MOUNT, socket), '-rfbport', '0', '-rfbportv6', '0', '-noipv6', '-no6'],
    ...['-nopw', '-shared', '-alwaysshared', '-forever', '-desktop', 'Conifer', '-nolookup', '-quiet'],
    // It gives pixels and nothing else: X's cursor, selections and bell are the whole Computer's.
    ...['-viewonly', '-nocursor', '-nosel', '-nobell', '-nomodtweak', '-noxrecord', '-repeat'],
    ...['-norc', '-noremote', '-nocmds', '-nodpms', '-nowf', '-noscr', '-noxinerama'],
    ...VNC_PACE,
  ];
}

/** The VNC server of one tile. It runs only while it has a connection. */
export class VncServer {
  private running?: { socket: string; program: Promise<Program> };
  private users = 0;
  private readonly sockets = new Set<Socket>();

  constructor(
    private readonly window: number,
    private readonly options: VncOptions,
  ) {}

  async connect(signal: AbortSignal): Promise<Socket> {
    this.users++;
    try {
      const socket = await this.startAndConnect(signal);
      this.sockets.add(socket);
      socket.once('close', () => {
        this.sockets.delete(socket);
        this.removeUser();
      });
      return socket;
    } catch (error) {
      this.removeUser();
      throw error;
    }
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
    this.stop();
  }

  private async startAndConnect(signal: AbortSignal): Promise<Socket> {
    const { machine, dir, env } = this.options;
    const name = `vnc-${randomUUID()}`;
    this.running ??= { socket: name, program: machine.spawn({ argv: vncCommand(this.window, name), env }) };
    const { socket, program } = this.running;
    let failure: string | undefined;
    void (await program).exited.then(({ stderr }) => (failure = stderr));
    // x11vnc gives no sign of being ready, so its socket is polled.
    for (const deadline = Date.now() + START_MS; failure === undefined && Date.now() < deadline; ) {
      const connection = await connectIn(dir, socket).catch(() => undefined);
      if (connection) return connection;
      await delay(RETRY_MS, undefined, { signal });
    }
    if (this.running?.socket !== socket)
      throw new ConiferError('browser-crashed', 'The window has gone. Try again.');
    const message = `The VNC server did not start; run "conifer doctor". ${failure ?? ''}`;
    throw new ConiferError('desktop-unavailable', message);
  }

  private removeUser(): void {
    if (--this.users === 0) this.stop();
  }

  private stop(): void {
    const { running } = this;
    this.running = undefined;
    running?.program
      .then((program) => program.kill())
      .then(() => rm(join(this.options.dir, running.socket), { force: true }))
      // A failed start was reported to whoever connected, and closing the machine removes any leftovers.
      .catch(() => {});
  }
}
