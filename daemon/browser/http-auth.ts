import type { Challenge, Credentials } from './extension/api.ts';
import type { Notices } from './notices.ts';

export type AuthAnswer = Credentials | 'prompt' | 'cancel';

const quoted = (text: string) => JSON.stringify(text.slice(0, 200));

/** A Computer's stored answers to HTTP challenges. */
export class StoredCredentials {
  /** The headers' values that were sent, which no CDP client may read back. */
  private readonly sent = new Set<string>();

  constructor(private readonly find: (origin: string) => Credentials | undefined) {}

  for({ origin, proxy, again }: Challenge): Credentials | undefined {
    const found = proxy || again ? undefined : this.find(origin);
    if (found) this.sent.add(Buffer.from(`${found.username}:${found.password}`).toString('base64'));
    return found;
  }

  /** Takes them out of a CDP event that carries a request's headers. */
  mask(message: Buffer): Buffer {
    let masked = message;
    for (const token of this.sent)
      if (masked.includes(token)) masked = Buffer.from(masked.toString().replaceAll(token, '[hidden]'));
    return masked;
  }
}

/** One window's HTTP challenges. None waits: each is answered, refused, or shown to the person who is there. */
export class HttpAuth {
  /** The last challenge that was refused for want of an answer. */
  unanswered?: Challenge;
  /** The last that was shown to a person. */
  prompted?: Challenge;
  private readonly given = new Map<string, Credentials>();

  constructor(
    private readonly stored: StoredCredentials,
    private readonly notices: Notices,
  ) {}

  answer(challenge: Challenge, { toPerson }: { toPerson: boolean }): AuthAnswer {
    const { origin, realm, proxy, again } = challenge;
    let failure = '';
    try {
      const known = (!again && !proxy && this.given.get(origin)) || this.stored.for(challenge);
      if (known) return known;
    } catch (error) {
      failure = ` ${(error as Error).message}`;
    }
    if (toPerson) {
      this.prompted = challenge;
      return 'prompt';
    }
    if (proxy) {
      this.notices.post(
        'The proxy asks for a name and password. An operator can add them to its address in the settings.',
      );
      return 'cancel';
    }
    this.unanswered = challenge;
    this.given.delete(origin);
    const asks = again ? 'refused the name and password' : 'asks for a name and password';
    this.notices.post(
      `${origin} ${asks} (HTTP authentication${realm && `, ${quoted(realm)}`}), so the request failed.${failure} Give them with the dialog tool, and repeat the action.`,
    );
    return 'cancel';
  }

  forget(isGone: (origin: string) => boolean): void {
    for (const origin of this.given.keys()) if (isGone(origin)) this.given.delete(origin);
  }

  /** Answers the next challenge of the origin that last asked. */
  give(credentials: Credentials | undefined): void {
    if (this.unanswered && credentials) this.given.set(this.unanswered.origin, credentials);
    this.unanswered = undefined;
  }
}
