import type { CdpSession } from '../browser/cdp/connection.ts';
import { MIB } from '../contract/config/limits.ts';

/** The bytes of one of Chromium's streams. */
export async function* readStream(session: CdpSession, handle: string): AsyncGenerator<Buffer> {
  try {
    for (let done = false; !done; ) {
      const { data, base64Encoded, eof } = await session.send('IO.read', { handle, size: 4 * MIB });
      yield Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
      done = eof;
    }
  } finally {
    session.post('IO.close', { handle });
  }
}
