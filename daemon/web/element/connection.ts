/// <reference path="./novnc.d.ts" />
import RFB, { type Channel } from '@novnc/novnc';
import type { DaemonMessage, ViewerMessage } from '../../contract/live.ts';

export interface ConnectionListener {
  opened(): void;
  message(message: DaemonMessage): void;
  closed(): void;
}

const JPEG_QUALITY = 8;
/** The daemon says something every five seconds. */
const STALLED_MS = 12_000;

/** One socket to a live view. noVNC gets its binary frames; the text frames are the side channel. */
export class Connection {
  readonly rfb: RFB;
  private readonly socket: WebSocket;
  private closed = false;
  private watchdog?: number;

  constructor(
    private readonly url: URL,
    token: string,
    screen: HTMLElement,
    listener: ConnectionListener,
  ) {
    const address = new URL(url);
    address.protocol = url.protocol.replace('http', 'ws');
    address.search = new URLSearchParams({ token, side_channel: 'true' }).toString();
    const socket = new WebSocket(address);
    socket.binaryType = 'arraybuffer';
    const channel: Channel = {
      binaryType: socket.binaryType,
      protocol: '',
      get readyState() {
        return socket.readyState;
      },
      onopen: null,
      onerror: null,
      onclose: null,
      onmessage: null,
      send: (data) => socket.send(data),
      close: () => socket.close(),
    };
    // A connection that has stalled would not close for minutes.
    const expectMore = () => {
      clearTimeout(this.watchdog);
      this.watchdog = setTimeout(() => {
        socket.close();
        socket.onclose?.(new CloseEvent('close'));
        socket.onclose = null;
      }, STALLED_MS);
    };
    expectMore();
    socket.onopen = () => channel.onopen?.();
    socket.onmessage = (event) => {
      if (this.closed) return;
      expectMore();
      if (typeof event.data === 'string') listener.message(JSON.parse(event.data));
      else channel.onmessage?.(event);
    };
    socket.onclose = (event) => {
      clearTimeout(this.watchdog);
      channel.onclose?.(event);
      if (!this.closed) listener.closed();
      this.closed = true;
    };
    this.socket = socket;
    this.rfb = Object.assign(new RFB(screen, channel), {
      viewOnly: true,
      focusOnClick: false,
      background: 'transparent',
      qualityLevel: JPEG_QUALITY,
    });
    this.rfb.addEventListener('connect', () => listener.opened());
  }

  send(message: ViewerMessage): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  /** Answers the page's file chooser. */
  async upload(files: File[], token: string): Promise<void> {
    for (const file of files) {
      const address = new URL(this.url);
      address.protocol = this.url.protocol.replace('ws', 'http');
      address.pathname = address.pathname.replace(/connect\/?$/, 'files');
      address.search = new URLSearchParams({ name: file.webkitRelativePath || file.name }).toString();
      const headers = { authorization: `Bearer ${token}` };
      const response = await fetch(address, { method: 'PUT', headers, body: file });
      if (!response.ok) throw new Error((await response.json()).detail);
    }
    this.send({ type: 'files-sent' });
  }

  /** The listener hears nothing more. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.rfb.disconnect();
  }
}
