import { MAX_PASTE_LENGTH } from '../contract/paste.ts';

/** What an RFB client has sent (RFC 6143, 7.1 to 7.5). Only `bytes` may go on to the server. */
export type ClientMessage =
  | { type: 'setting'; bytes: Buffer }
  | { type: 'update-request'; incremental: boolean; bytes: Buffer }
  | { type: 'key'; keysym: number; down: boolean }
  | { type: 'pointer'; x: number; y: number; buttons: number }
  | { type: 'cut-text'; text: string };

export class RfbError extends Error {}

const SET_PIXEL_FORMAT = 0;
const SET_ENCODINGS = 2;
const UPDATE_REQUEST = 3;
const KEY = 4;
const POINTER = 5;
const CUT_TEXT = 6;
const SECURITY_NONE = 1;
const SHARED = 1;

/** Raw, CopyRect, RRE, Hextile, zlib, Tight, ZRLE, LastRect; and the levels of quality and compression. */
function isForPixels(encoding: number): boolean {
  const within = (lowest: number) => encoding >= lowest && encoding <= lowest + 9;
  return [0, 1, 2, 5, 6, 7, 16, -224].includes(encoding) || within(-32) || within(-256);
}

/** Other encodings would switch on extensions, whose messages this reader doesn't know. */
function setEncodings(list: Buffer): Buffer {
  const all = Array.from({ length: list.length / 4 }, (_, index) => list.readInt32BE(index * 4));
  const kept = [...new Set(all.filter(isForPixels))];
  const bytes = Buffer.alloc(4 + kept.length * 4);
  bytes[0] = SET_ENCODINGS;
  bytes.writeUInt16BE(kept.length, 2);
  for (const [index, encoding] of kept.entries()) bytes.writeInt32BE(encoding, 4 + index * 4);
  return bytes;
}

/** Yields how many bytes it needs next, or a whole message. */
function* conversation(): Generator<number | ClientMessage, never, Buffer> {
  const version = yield 12;
  const minor = /^RFB 003\.00([378])\n$/.exec(version.toString('latin1'))?.[1];
  if (!minor) throw new RfbError('Speak RFB 3.3, 3.7 or 3.8.');
  yield { type: 'setting', bytes: version };
  if (minor !== '3') {
    if ((yield 1)[0] !== SECURITY_NONE) throw new RfbError('Choose the security type None.');
    yield { type: 'setting', bytes: Buffer.of(SECURITY_NONE) };
  }
  yield 1;
  yield { type: 'setting', bytes: Buffer.of(SHARED) };

  for (;;) {
    const head = yield 1;
    switch (head[0]) {
      case SET_PIXEL_FORMAT:
        yield { type: 'setting', bytes: Buffer.concat([head, yield 19]) };
        break;
      case SET_ENCODINGS:
        yield { type: 'setting', bytes: setEncodings(yield (yield 3).readUInt16BE(1) * 4) };
        break;
      case UPDATE_REQUEST: {
        const body = yield 9;
        yield { type: 'update-request', incremental: body[0] !== 0, bytes: Buffer.concat([head, body]) };
        break;
      }
      case KEY: {
        const body = yield 7;
        yield { type: 'key', down: body[0] !== 0, keysym: body.readUInt32BE(3) };
        break;
      }
      case POINTER: {
        const body = yield 5;
        yield {
          type: 'pointer',
          buttons: body.readUInt8(),
          x: body.readUInt16BE(1),
          y: body.readUInt16BE(3),
        };
        break;
      }
      case CUT_TEXT: {
        const length = (yield 7).readUInt32BE(3);
        if (length > MAX_PASTE_LENGTH) throw new RfbError(`Send at most ${MAX_PASTE_LENGTH} bytes of text.`);
        yield { type: 'cut-text', text: (yield length).toString('latin1') };
        break;
      }
      default:
        throw new RfbError(`RFB message type ${head[0]} is not supported.`);
    }
  }
}

/** Splits a client's bytes into messages, however they are chunked. */
export class RfbReader {
  private readonly parser = conversation();
  private step = this.parser.next().value;
  private chunks: Buffer[] = [];
  private size = 0;

  /** Throws an `RfbError` for what is not RFB. */
  *read(chunk: Buffer): Generator<ClientMessage> {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (typeof this.step === 'number' && this.step > this.size) return;
    let rest = Buffer.concat(this.chunks);
    for (;;) {
      const { step } = this;
      if (typeof step !== 'number') yield step;
      else if (step > rest.length) break;
      const taken = typeof step === 'number' ? step : 0;
      this.step = this.parser.next(rest.subarray(0, taken)).value;
      rest = rest.subarray(taken);
    }
    this.chunks = [rest];
    this.size = rest.length;
  }
}
