// Chromium writes `id` or `method` first and `sessionId` last, so a message of any size is routed by
// its two ends. Pages can't forge either: a quote in their text is escaped, and their objects end
// deeper than the message does.

const HEAD_BYTES = 96;
const TAIL_BYTES = 64;

const headOf = (message: Buffer) => message.toString('latin1', 0, HEAD_BYTES);

export function idOf(message: Buffer): number | undefined {
  const id = /^\{"id":(-?\d+)/.exec(headOf(message))?.[1];
  return id === undefined ? undefined : Number(id);
}

export function methodOf(message: Buffer): string | undefined {
  return /^\{"method":"([\w.]+)"/.exec(headOf(message))?.[1];
}

export function sessionOf(message: Buffer): string | undefined {
  const tail = message.toString('latin1', Math.max(0, message.length - TAIL_BYTES));
  return /,"sessionId":"(\w+)"\}$/.exec(tail)?.[1];
}

/** Cuts the pipe's bytes into messages. An answer past the limit becomes an error; such an event is dropped. */
export class MessageSplitter {
  private parts: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly limit: number,
    private readonly onMessage: (message: Buffer) => void,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
      this.add(chunk.subarray(start, end));
      start = end + 1;
      this.finish();
    }
    if (start < chunk.length) this.add(chunk.subarray(start));
  }

  private add(part: Buffer): void {
    this.parts.push(part);
    this.size += part.length;
    if (this.size <= this.limit) return;
    const kept = Buffer.concat(this.parts);
    this.parts = [kept.subarray(0, HEAD_BYTES), kept.subarray(HEAD_BYTES).subarray(-TAIL_BYTES)];
  }

  private finish(): void {
    const { parts, size } = this;
    this.parts = [];
    this.size = 0;
    const message = parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
    if (size <= this.limit) {
      this.onMessage(message);
      return;
    }
    const id = idOf(message);
    if (id === undefined) return;
    const error = {
      code: -32000,
      message: `The answer has ${size} bytes, more than limits.cdp_message_mb allows. Ask for less at a time.`,
    };
    this.onMessage(Buffer.from(JSON.stringify({ id, error, sessionId: sessionOf(message) })));
  }
}
