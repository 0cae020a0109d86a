import { EventEmitter, once } from 'node:events';
import { z } from 'zod';
import { parseJson } from '../../store/damage.ts';
import type { PasskeyReply, PasskeyRequest } from '../extension/passkey-protocol.ts';
import type { Extension } from '../extension.ts';

const name = z
  .string()
  .transform((text) => text.slice(0, 256))
  .optional();

/** The page wrote it, so nothing in it is trusted. */
const Request: z.ZodType<PasskeyRequest> = z.object({
  kind: z.enum(['create', 'get', 'unknown', 'accepted', 'renamed']),
  rpId: z.string().max(253).toLowerCase(),
  listed: z.array(z.string()),
  conditional: z.boolean(),
  roaming: z.boolean(),
  unsupported: z.boolean().optional(),
  userHandle: name,
  userName: name,
  userDisplayName: name,
});

/** One WebAuthn call of a page, which waits for the daemon. */
export class PasskeyCall extends EventEmitter<{ answered: [] }> {
  private readonly ending = new AbortController();

  constructor(
    readonly request: PasskeyRequest,
    /** Of the frame that calls, as Chromium knows it. */
    readonly origin: string,
    readonly reply: (reply: PasskeyReply) => void,
  ) {
    super();
  }

  /** Aborts when the page has its result, has given up or has gone. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  /** Lets the page ask Chromium, and resolves if that gave it a credential. */
  async proceed(signal: AbortSignal): Promise<void> {
    this.reply('proceed');
    await once(this, 'answered', { signal });
  }

  end(): void {
    this.ending.abort(new Error('The page has ended its request.'));
  }
}

/** Hands each new call to `answer`, with the id of its tab. */
export function listenForPasskeyCalls(
  extension: Extension,
  answer: (call: PasskeyCall, targetId: string) => void,
): void {
  const calls = new Map<number, PasskeyCall>();
  extension.on('passkeyRequested', ({ port, targetId, origin, request }) => {
    const reply = (reply: PasskeyReply) =>
      void extension.invoke('replyToPasskey', port, reply).catch(() => {});
    const parsed = Request.safeParse(parseJson(request)).data;
    if (!parsed) return reply(false);
    const call = new PasskeyCall(parsed, origin, reply);
    calls.set(port, call);
    answer(call, targetId);
  });
  extension.on('passkeyAnswered', (port) => calls.get(port)?.emit('answered'));
  extension.on('passkeyEnded', (port) => {
    calls.get(port)?.end();
    calls.delete(port);
  });
}
