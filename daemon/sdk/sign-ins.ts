import type { BeginSignIn, LinkedSignIn, SignInInfo } from '../contract/sign-in.ts';
import { type CallOptions, type Endpoint, type RequestOptions, segments } from './endpoint.ts';

const LONGEST_WAIT_SECONDS = 25;

/**
 * Has a person sign in to a site for the whole Computer, in a window that no program sees.
 * A sign-in goes by the name of its blind session.
 *
 * @example
 * const { link, session } = await computer.signIns.begin({ url: 'https://github.com/login' });
 * console.log(`Please sign in: ${link}`);
 * const { state } = await computer.signIns.wait(session); // 'done', 'canceled' or 'expired'
 */
export class SignIns {
  constructor(private readonly computer: Endpoint) {}

  /** Opens the window and returns a link that works once. */
  begin(json: BeginSignIn, options?: CallOptions): Promise<LinkedSignIn> {
    return this.described('POST', '', { ...options, json });
  }

  /** Those under way, and those that ended lately. */
  async list(options?: CallOptions): Promise<SignInInfo[]> {
    return (await this.computer.call<{ sign_ins: SignInInfo[] }>('GET', '/sign-ins', options)).sign_ins;
  }

  /** With `waitSeconds`, the answer is held that long or until the state changes. */
  get(session: string, options: CallOptions & { waitSeconds?: number } = {}): Promise<SignInInfo> {
    const query = { wait_seconds: options.waitSeconds };
    return this.described('GET', segments`/${session}`, { query, signal: options.signal });
  }

  /** Resolves once the sign-in has ended. */
  async wait(session: string, options?: CallOptions): Promise<SignInInfo> {
    for (;;) {
      const signIn = await this.get(session, { ...options, waitSeconds: LONGEST_WAIT_SECONDS });
      if (signIn.ended_at) return signIn;
    }
  }

  /** A new link, such as for a sign-in that the agent began. Whoever had the last one is cut off. */
  link(session: string, options?: CallOptions): Promise<LinkedSignIn> {
    return this.described('POST', segments`/${session}/link`, options);
  }

  /** Does what the person's Done button does, for a page of your own that shows the window. */
  done(session: string, options?: CallOptions): Promise<SignInInfo> {
    return this.described('POST', segments`/${session}/done`, options);
  }

  cancel(session: string, options?: CallOptions): Promise<SignInInfo> {
    return this.described('POST', segments`/${session}/cancel`, options);
  }

  private async described<Info>(method: string, path: string, options?: RequestOptions): Promise<Info> {
    return (await this.computer.call<{ sign_in: Info }>(method, `/sign-ins${path}`, options)).sign_in;
  }
}
