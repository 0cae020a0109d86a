// CDP tells of a WebSocket's frames but can't hold them, so `send` is wrapped in the page.
import { randomBytes } from 'node:crypto';
import { parseJson } from '../../store/damage.ts';
import type { CdpSession } from '../cdp/connection.ts';
import type { WireRequest } from './entries.ts';
import type { Journal } from './journal.ts';

const MOST_WAITING = 50;
const LONGEST_BEAT = 80;
const BINDING = `_${randomBytes(8).toString('hex')}`;

/** Frames wait in their order, and `close` behind them. The binding comes a moment after a document's first socket. */
export const HOLD_FRAMES = `(() => {
  if (Object.hasOwn(globalThis, '${BINDING}go')) return;
  const { prototype } = WebSocket, { apply } = Reflect, { stringify } = JSON, later = setTimeout;
  const waiting = new Map();
  let count = 0, queue = Promise.resolve();
  const answer = (id, pass) => { waiting.get(id)?.(pass); waiting.delete(id); };
  Object.defineProperty(globalThis, '${BINDING}go', { value: answer });
  const ask = async ({ url }, data) => {
    const text = typeof data === 'string' ? data : await new Blob([data]).text();
    while (!globalThis.${BINDING}) await new Promise((done) => later(done, 5));
    return new Promise((done) => { waiting.set(++count, done); ${BINDING}(stringify({ id: count, url, text })); });
  };
  const inTurn = (work) => void (queue = queue.then(work).catch(() => {}));
  prototype.send = new Proxy(prototype.send, { apply(send, socket, [given]) {
    if (socket.readyState !== 1) return apply(send, socket, [given]);
    const data = ArrayBuffer.isView(given) ? new Uint8Array(given.buffer, given.byteOffset, given.byteLength).slice()
      : given instanceof ArrayBuffer ? given.slice(0) : given instanceof Blob ? given : String(given);
    inTurn(async () => (await ask(socket, data)) && apply(send, socket, [data]));
  } });
  prototype.close = new Proxy(prototype.close, { apply: (close, socket, values) =>
    socket.readyState === 1 ? inTurn(() => apply(close, socket, values)) : apply(close, socket, values) });
})()`;

const idIn = (text: string): unknown => Object(parseJson(text)).id;
const textOf = ({ opcode, payloadData }: { opcode: number; payloadData: string }) =>
  opcode === 1 ? payloadData : Buffer.from(payloadData, 'base64').toString();

/** Writes the frames that one tab sends into the journal, each with the frame that answers it. */
export class SocketFeed {
  private readonly urls = new Map<string, string>();
  /** Frames that the gate let through, and of which Chromium has yet to tell. */
  private passed: WireRequest[] = [];
  private unanswered: { socket: string; request: WireRequest; id: unknown }[] = [];
  /** Short frames that have come unasked, as a server's heartbeats do, without their times. */
  private beats: string[] = [];
  /** Sockets that have sent frames past the journal, whose answers would seem unasked. */
  private readonly unheard = new Set<string>();

  constructor(
    private readonly tabId: string,
    private readonly journal: Journal,
    private readonly gate: { isOn(): boolean; decide(request: WireRequest): Promise<boolean> },
  ) {}

  watch(session: CdpSession): void {
    session.on('Network.webSocketCreated', ({ requestId, url }) => {
      this.urls.set(requestId, url);
      this.bind(session);
    });
    session.on('Network.webSocketClosed', ({ requestId }) => {
      this.urls.delete(requestId);
      this.unheard.delete(requestId);
      for (const { socket, request } of this.unanswered)
        if (socket === requestId) this.journal.update(request, { failure: 'net::ERR_CONNECTION_CLOSED' });
    });
    session.on('Runtime.bindingCalled', async ({ name, payload, executionContextId: contextId }) => {
      if (name !== BINDING) return;
      const { id, url, text } = Object(parseJson(payload));
      const request = this.gate.isOn() ? this.add(String(url), String(text)) : undefined;
      const pass = !request || (await this.gate.decide(request));
      if (request && pass) this.passed = [...this.passed.slice(-MOST_WAITING), request];
      session.post('Runtime.evaluate', { contextId, expression: `${BINDING}go(${Number(id)}, ${pass})` });
    });
    session.on('Network.webSocketFrameSent', ({ requestId: socket, response }) => {
      if (response.opcode > 2) return;
      if (!this.gate.isOn()) return void this.unheard.add(socket);
      const text = textOf(response);
      const request = this.passed.shift() ?? this.add(this.urls.get(socket) ?? 'ws://unknown/', text);
      this.unanswered = [...this.unanswered.slice(-MOST_WAITING), { socket, request, id: idIn(text) }];
    });
    session.on('Network.webSocketFrameReceived', ({ requestId, response }) => {
      const own = this.unanswered.filter(({ socket }) => socket === requestId);
      const isShort = response.payloadData.length <= LONGEST_BEAT;
      const shape = isShort ? `${requestId} ${textOf(response).replace(/\d{4,}/g, '')}` : undefined;
      const isBeat = shape !== undefined && this.beats.includes(shape);
      if (!own.length) {
        if (shape && !isBeat && !this.unheard.has(requestId))
          this.beats = [...this.beats.slice(-MOST_WAITING), shape];
        return;
      }
      const answer = textOf(response);
      const id = idIn(answer);
      const asked =
        own.find((each) => id !== undefined && each.id === id) ?? (isBeat ? undefined : own.at(-1));
      this.unanswered = this.unanswered.filter((each) => each !== asked);
      if (asked) this.journal.update(asked.request, { status: 200, answer });
    });
  }

  /** Only the documents that are there now get it. */
  bind(session: CdpSession): void {
    session.post('Runtime.addBinding', { name: BINDING });
  }

  private add(url: string, text: string): WireRequest {
    const frame = {
      type: 'WebSocket',
      method: 'WS',
      url: url.replace(/^ws/, 'http'),
      body: Buffer.from(text),
    };
    return this.journal.add(this.tabId, { kind: 'request', ...frame, done: true });
  }
}
