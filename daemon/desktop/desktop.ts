import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { DesktopConfig } from '../contract/config/desktop.ts';
import { ConiferError } from '../contract/errors.ts';
import { makeOwnedDir } from '../runtime/owned-dir.ts';
import type { Machine, Mount, Owner, Program } from '../runtime/runtime.ts';
import { Keyboard } from './keyboard.ts';
import { connectIn, SOCKET_MOUNT, socketDir } from './socket-dir.ts';
import { Tile, type TileParts } from './tile.ts';
import { boundsAt } from './tile-window.ts';
import { WindowManager } from './window-manager.ts';
import { XConnection } from './x-connection.ts';

export type { Rect, Tile } from './tile.ts';

export interface DesktopOptions {
  machine: Machine;
  /** The Computer's `run` directory. */
  runDir: string;
  config: DesktopConfig;
  log: Logger;
  signal: AbortSignal;
}

function xvfbCommand({ width, height }: DesktopConfig): [string, ...string[]] {
  return [
    'Xvfb',
    ':0',
    ...['-screen', '0', `${width}x${height}x24`, '-dpi', '96', '-s', '0', '-accessx'],
    // Shells share the network, and `local` is the abstract socket.
    ...['-nolisten', 'tcp', '-nolisten', 'local'],
    // GLX loads a software renderer, which costs most of the start and which Chromium doesn't use.
    ...['-extension', 'GLX'],
    // The viewer's own keyboard repeats; repeats by X would turn a slow link into extra letters.
    '-r',
    ...['-nolock', '-noreset', '-displayfd', '1'],
  ];
}

/** A Computer's X server with its window manager. */
export class Desktop {
  /** Resolves, with the reason, if X dies. `close` doesn't trigger it. */
  readonly lost: Promise<Error>;
  private readonly parts: TileParts;
  private readonly config: DesktopConfig;
  private readonly tiles: (Tile | undefined)[];
  private closed = false;

  private constructor(
    private readonly server: Program,
    private readonly x: XConnection,
    /** What a program needs to draw here. */
    readonly env: Record<string, string>,
    { machine, runDir, config }: DesktopOptions,
  ) {
    const windows = new WindowManager(x);
    const keyboard = new Keyboard(x, windows);
    this.parts = { x, windows, keyboard, vnc: { machine, dir: socketDir(runDir), env } };
    this.config = config;
    this.tiles = Array.from({ length: config.windows });
    this.lost = new Promise((resolve) => {
      void server.exited.then(({ stderr }) => this.closed || resolve(new Error(`X ended. ${stderr}`)));
    });
  }

  static async mounts(runDir: string, owner: Owner): Promise<Mount[]> {
    await makeOwnedDir(socketDir(runDir), owner);
    return [{ source: socketDir(runDir), target: SOCKET_MOUNT }];
  }

  static async start(options: DesktopOptions): Promise<Desktop> {
    const { machine, runDir, config, log, signal } = options;
    const server = await machine.spawn({ argv: xvfbCommand(config) });
    try {
      const failed = server.exited.then(({ stderr }) => {
        throw new ConiferError('desktop-unavailable', `X did not start; run "conifer doctor". ${stderr}`);
      });
      await Promise.race([once(server.output, 'data', { signal }), failed]);
      // Clients try the abstract socket of their display's number first, and a shell could be
      // listening there. So they get a number that no shell can learn, linked to the real socket.
      const display = randomInt(2 ** 16, 2 ** 31 - 2 ** 16);
      await symlink('X0', join(socketDir(runDir), `X${display}`));
      const x = await XConnection.open(await connectIn(socketDir(runDir), 'X0'), log);
      const desktop = new Desktop(server, x, { DISPLAY: `:${display}` }, options);
      await x.sync();
      return desktop;
    } catch (error) {
      await server.kill();
      throw error;
    }
  }

  /** Throws `session-limit` when all tiles are taken. */
  claimTile(): Tile {
    const index = this.tiles.indexOf(undefined);
    if (index < 0) {
      const message = `All ${this.tiles.length} windows of this Computer are in use (desktop.windows). Destroy a session, or create one with "browser": false.`;
      throw new ConiferError('session-limit', message);
    }
    const tile = new Tile(boundsAt(index, this.config), this.parts);
    this.tiles[index] = tile;
    return tile.once('released', () => (this.tiles[index] = undefined));
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const tile of this.tiles) tile?.release();
    this.x.close();
    await this.server.kill();
  }
}
