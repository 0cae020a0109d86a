import type { Socket } from 'node:net';
import type { Logger } from 'pino';
import x11, { type Callback, type Client, type Display, type Extensions, type XEvent } from 'x11';

const ATOM_NAMES = [
  'ATOM',
  'CLIPBOARD',
  'PRIMARY',
  'UTF8_STRING',
  'WINDOW',
  'WM_DELETE_WINDOW',
  'WM_PROTOCOLS',
  'WM_STATE',
  '_NET_ACTIVE_WINDOW',
  '_NET_SUPPORTED',
  '_NET_SUPPORTING_WM_CHECK',
  '_NET_WM_NAME',
  '_NET_WM_PING',
  '_NET_WM_STATE',
  '_NET_WM_STATE_FULLSCREEN',
] as const;
type AtomName = (typeof ATOM_NAMES)[number];

const REPLACE = 0;
const PATIENCE_MS = 2000;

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
    // The library's clients share one cache of atoms, but each X server numbers its own.
    client.atoms = {};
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

  /** X has stopped reading, as it does while its Computer is paused. */
  get stalled(): boolean {
    return this.socket.writableNeedDrain;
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

  /** Whether this connection made the window. */
  owns(window: number): boolean {
    return (window & ~this.display.resource_mask) === this.display.resource_base;
  }

  /** The first event that matches, or nothing if none comes in time. */
  next<Match extends XEvent>(matches: (event: XEvent) => event is Match): Promise<Match | undefined> {
    return new Promise((resolve) => {
      const finish = (event?: Match) => {
        clearTimeout(timer);
        this.client.off('event', listener);
        resolve(event);
      };
      const listener = (event: XEvent) => matches(event) && finish(event);
      const timer = setTimeout(finish, PATIENCE_MS).unref();
      this.client.on('event', listener);
    });
  }

  /** Sends a window's program one of the window manager's requests. */
  ask(window: number, protocol: 'WM_DELETE_WINDOW' | '_NET_WM_PING'): void {
    const message = { name: 'ClientMessage', format: 32, wid: window, message_type: this.atoms.WM_PROTOCOLS };
    this.client.SendEvent(window, 0, 0, { ...message, data: [this.atoms[protocol], 0, window] });
  }

  /** Resolves once the window's program has handled every event that came before. */
  async ping(window: number): Promise<void> {
    const { _NET_WM_PING } = this.atoms;
    this.ask(window, '_NET_WM_PING');
    await this.next(
      (event): event is XEvent => event.name === 'ClientMessage' && event.data[0] === _NET_WM_PING,
    );
  }

  close(): void {
    this.socket.destroy();
  }
}
