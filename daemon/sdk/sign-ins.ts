import type { BeginSignIn, LinkedSignIn, SignInInfo } from '../contract/sign-in.ts';
import type { CallOptions } from './endpoint.ts';
import { ComputerPart } from './route-client.ts';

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
export class SignIns extends ComputerPart {
  /** Opens the window and returns a link that works once. */
  async begin(request: BeginSignIn, options?: CallOptions): Promise<LinkedSignIn> {
    return (await this.routes.call('signIns.begin', { ...options, body: request })).sign_in;
  }

  /** Those under way, and those that ended lately. */
  async list(options?: CallOptions): Promise<SignInInfo[]> {
    return (await this.routes.call('signIns.list', options)).sign_ins;
  }

  /** With `waitSeconds`, the answer is held that long or until the state changes. */
  async get(session: string, options: CallOptions & { waitSeconds?: number } = {}): Promise<SignInInfo> {
    const input = {
      params: { name: session },
      query: { wait_seconds: options.waitSeconds },
      signal: options.signal,
    };
    return (await this.routes.call('signIns.get', input)).sign_in;
  }

  /** Resolves once the sign-in has ended. */
  async wait(session: string, options?: CallOptions): Promise<SignInInfo> {
    for (;;) {
      const signIn = await this.get(session, { ...options, waitSeconds: LONGEST_WAIT_SECONDS });
      if (signIn.ended_at) return signIn;
    }
  }

  /** A new link, such as for a sign-in that the agent began. Whoever had the last one is cut off. */
  async link(session: string, options?: CallOptions): Promise<LinkedSignIn> {
    return (await this.routes.call('signIns.link', { ...options, params: { name: session } })).sign_in;
  }

  /** Does what the person's Done button does, for a page of your own that shows the window. See `check` for how it went. */
  async done(
    session: string,
    options: CallOptions & { stayIfSignedOut?: boolean } = {},
  ): Promise<SignInInfo> {
    const body = { stay_if_signed_out: options.stayIfSignedOut };
    const input = { params: { name: session }, body, signal: options.signal };
    return (await this.routes.call('signIns.done', input)).sign_in;
  }

  async cancel(session: string, options?: CallOptions): Promise<SignInInfo> {
    return (await this.routes.call('signIns.cancel', { ...options, params: { name: session } })).sign_in;
  }
}
