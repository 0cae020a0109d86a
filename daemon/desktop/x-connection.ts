import type { Socket } from 'node:net';
import type { Logger } from 'pino';
import x11, { type Callback, type Client, type Display, type Extensions } from 'x11';

const ATOM_NAMES = [
  'ATOM',
  'CLIPBOARD',
  'PRIMARY',
  'UTF8_STRING',
  'WINDOW',
  'WM_STATE',
  'WM_TRANSIENT_FOR',
  '_NET_ACTIVE_WINDOW',
  '_NET_SUPPORTED',
  '_NET_SUPPORTING_WM_CHECK',
  '_NET_WM_NAME',
  '_NET_WM_STATE',
  '_NET_WM_STATE_FULLSCREEN',
] as const;
type AtomName = (typeof ATOM_NAMES)[number];

const REPLACE = 0;
const ANY_TYPE = 0;

/** Waits for a reply, or for the end of the connection, after which none comes. */
function replyOn<T>(socket: Socket, send: (callback: Callback<T>) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const gone = () => reject(new Error('The X server has gone.'));
    if (socket.destroyed) return gone();
    socket.once('close', gone);
    send((error, result) => {
      socket.off('close', gone);
      if (error) reject(error);
      else resolve(result);
      return true;
    });
  });
}

/** The daemon's one connection to a Computer's X server. */
export class XConnection {
  readonly client: Client;
  readonly root: number;

  private constructor(
    private readonly socket: Socket,
    readonly display: Display,
    readonly atoms: Record<AtomName, number>,
    readonly extensions: Extensions,
  ) {
    this.client = display.client;
    this.root = display.screen[0].root;
  }

  static async open(socket: Socket, log: Logger): Promise<XConnection> {
    socket.setMaxListeners(0);
    const options = { display: ':0', stream: socket, disableBigRequests: true, bufferRequests: true };
    const display = await replyOn<Display>(socket, (done) =>
      // Routine: a window can be gone by the time that a request about it arrives.
      x11.createClient(options, done).on('error', (error) => log.debug({ reason: error.message }, 'X error')),
    );
    const { client } = display;
    const load = <Name extends keyof Extensions>(name: Name) =>
      replyOn<Extensions[Name]>(socket, (done) => client.require(name, done));
    const intern = async (name: AtomName) =>
      [name, await replyOn<number>(socket, (done) => client.InternAtom(false, name, done))] as const;
    const [composite, xtest, fixes, atoms] = await Promise.all([
      load('composite'),
      load('xtest'),
      load('fixes'),
      Promise.all(ATOM_NAMES.map(intern)),
    ]);
    const named = Object.fromEntries(atoms) as Record<AtomName, number>;
    return new XConnection(socket, display, named, { composite, xtest, fixes });
  }

  reply<T>(send: (callback: Callback<T>) => void): Promise<T> {
    return replyOn(this.socket, send);
  }

  /** Resolves once the server has carried out all that was sent. */
  sync(): Promise<void> {
    return this.reply((done) => this.client.sync(done));
  }

  setProperty(window: number, name: AtomName, type: AtomName, value: string | number[]): void {
    const format = typeof value === 'string' ? 8 : 32;
    this.client.ChangeProperty(REPLACE, window, this.atoms[name], this.atoms[type], format, value);
  }

  /** The window that this one is a menu or a dialog of, if it has one and still exists. */
  async parentOf(window: number): Promise<number | undefined> {
    const property = await this.reply<{ data: Buffer }>((done) =>
      this.client.GetProperty(0, window, this.atoms.WM_TRANSIENT_FOR, ANY_TYPE, 0, 1, done),
    ).catch(() => undefined);
    return property?.data.length === 4 ? property.data.readUInt32LE() : undefined;
  }

  close(): void {
    this.socket.destroy();
  }
}
