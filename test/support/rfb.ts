import { EventEmitter, once } from 'node:events';
import { Keysym, keysymOf } from '../../daemon/contract/keysyms.ts';

const words = (...values) => Buffer.from(values.flatMap((value) => [value >> 8, value & 255]));

/**
 * A plain RFB client that keeps the picture in raw pixels. `stream` is a Duplex.
 */
export async function speakRfb(stream) {
  const events = new EventEmitter();
  const chunks = stream[Symbol.asyncIterator]();
  let rest = Buffer.alloc(0);
  async function read(length) {
    const parts = [rest];
    for (let size = rest.length; size < length; size += parts.at(-1).length) {
      const { value, done } = await chunks.next();
      if (done) throw new Error('The live view closed.');
      parts.push(value);
    }
    const all = parts.length > 1 ? Buffer.concat(parts) : rest;
    rest = all.subarray(length);
    return all.subarray(0, length);
  }

  stream.write(await read(12));
  await read((await read(1))[0]);
  stream.write(Buffer.of(1));
  await read(4);
  stream.write(Buffer.of(1));
  const init = await read(24);
  await read(init.readUInt32BE(20));
  const [width, height] = [init.readUInt16BE(0), init.readUInt16BE(2)];
  const pixels = new Uint32Array(width * height);
  const colors = new Set();
  const request = (incremental) =>
    stream.write(Buffer.concat([Buffer.of(3, incremental ? 1 : 0), words(0, 0, width, height)]));

  async function readUpdate() {
    const head = await read(4);
    if (head[0] !== 0) throw new Error(`The server sent a message of type ${head[0]}.`);
    for (let count = head.readUInt16BE(2); count > 0; count--) {
      const rect = await read(12);
      const [left, top, w, h] = [0, 2, 4, 6].map((at) => rect.readUInt16BE(at));
      const data = await read(w * h * 4);
      for (let at = 0, last = -1; at < w * h; at++) {
        const color = data.readUInt32LE(at * 4) & 0xffffff;
        pixels[(top + Math.floor(at / w)) * width + left + (at % w)] = color;
        if (color !== last) colors.add(color);
        last = color;
      }
    }
    request(true);
    events.emit('update');
  }
  request(false);
  await readUpdate();
  const closed = (async () => {
    for (;;) await readUpdate();
  })().catch((error) => error);

  const client = {
    width,
    height,
    pixels,
    /** Every colour, as 0xRRGGBB, that it was ever sent. */
    colors,
    closed,
    request,
    pixel: (x, y) => pixels[y * width + x],
    count: (color) => pixels.reduce((sum, value) => sum + (value === color ? 1 : 0), 0),
    nextUpdate: () => once(events, 'update'),
    /** `key` is a character, or a name such as Enter. */
    key(key, down) {
      const keysym = Keysym[key] ?? (/^F\d/.test(key) ? Keysym.F1 + Number(key.slice(1)) - 1 : keysymOf(key));
      stream.write(Buffer.concat([Buffer.of(4, down ? 1 : 0), words(0, keysym >>> 16, keysym & 0xffff)]));
    },
    /** Such as `Enter` or `Control+a`. */
    press(chord) {
      const keys = chord.length > 1 ? chord.split('+') : [chord];
      for (const key of keys) client.key(key, true);
      for (const key of keys.toReversed()) client.key(key, false);
    },
    type(text) {
      for (const character of text) for (const down of [true, false]) client.key(character, down);
    },
    point: (x, y, buttons = 0) => stream.write(Buffer.concat([Buffer.of(5, buttons), words(x, y)])),
    click(x, y, button = 1) {
      for (const buttons of [0, button, 0]) client.point(Math.round(x), Math.round(y), buttons);
    },
    close: () => void stream.destroy(),
  };
  return client;
}
