import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import { type ClientMessage, RfbReader } from './rfb-reader.ts';

export type ClientInput = Exclude<ClientMessage, { bytes: Buffer }>;

/** While this much waits for a viewer, it is sent no new picture. */
const BEHIND_BYTES = 256 * 1024;
/** Two raw pictures of the largest tile. */
const DISCONNECT_BYTES = 64 * 1024 * 1024;
const UNREAD_BY_SERVER_BYTES = 1024 * 1024;

/**
 * Carries RFB between a viewer and a tile's VNC server, without the viewer's input. The server has one
 * thread for all viewers, so it is always read at once; a slow viewer's requests wait here instead.
 */
export class Relay {
  private readonly reader = new RfbReader();
  private request?: { incremental: boolean; bytes: Buffer };

  constructor(
    private readonly viewer: WebSocket,
    private readonly server: Socket,
  ) {
    server.on('data', (chunk: Buffer) => {
      if (viewer.bufferedAmount > DISCONNECT_BYTES) viewer.terminate();
      else viewer.send(chunk, () => this.passRequest());
    });
  }

  /** Takes a viewer's bytes, and gives back the input in them. Throws an `RfbError` for what is not RFB. */
  *receive(chunk: Buffer): Generator<ClientInput> {
    for (const message of this.reader.read(chunk)) {
      if (message.type === 'setting') this.server.write(message.bytes);
      else if (message.type !== 'update-request') yield message;
      else if (!message.incremental || this.request?.incremental !== false) this.request = message;
    }
    this.passRequest();
    if (this.server.writableLength > UNREAD_BY_SERVER_BYTES) this.viewer.terminate();
  }

  private passRequest(): void {
    if (!this.request || this.viewer.bufferedAmount > BEHIND_BYTES) return;
    this.server.write(this.request.bytes);
    this.request = undefined;
  }
}
