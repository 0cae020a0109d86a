export interface WireRequest {
  method: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  body?: Bytes;
  signal?: AbortSignal;
}

/** In a browser, a stream can't be a request's body: pass a `Blob`. */
export type Bytes = string | Uint8Array | Blob | AsyncIterable<Uint8Array>;

export interface WireResponse {
  status: number;
  header(name: string): string | undefined;
  body: AsyncIterable<Uint8Array>;
}

/** What the browser's `WebSocket` and the `ws` package have in common. Binary data is an `ArrayBuffer`. */
export interface Socket {
  send(data: string | Uint8Array): void;
  close(): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close', listener: (event: { code: number; reason: string }) => void): void;
}

/** How requests reach a daemon: Node's `http`, or a browser's `fetch`. It adds the token. */
export interface Transport {
  readonly token: string | undefined;
  send(request: WireRequest): Promise<WireResponse>;
  openSocket(path: string): Promise<Socket>;
}

/** No whole answer came, so there is no problem body: the daemon is down, or the connection broke. */
export class DaemonUnreachable extends Error {
  override readonly name = 'DaemonUnreachable';
}
