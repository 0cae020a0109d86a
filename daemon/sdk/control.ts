import type { ControlEvent, ControlPatch, ControlState, HelpRequest } from '../contract/control.ts';
import { ConiferError } from '../contract/errors.ts';
import type { DesktopToken, DesktopTokenRequest } from '../contract/live.ts';
import { type CallOptions, readText } from './endpoint.ts';
import { SessionPart } from './route-client.ts';

export interface TakeOptions extends CallOptions {
  /** How long the person may do nothing before control returns. */
  idleSeconds?: number;
  /** Also when a person holds another session of the Computer, who then loses it. */
  force?: boolean;
}

const ATTEMPTS = 3;

/** Who has a session's window, automation or a person; and the way to its live view. */
export class Control extends SessionPart {
  get(options?: CallOptions): Promise<ControlState> {
    return this.routes.call('control.get', options);
  }

  /**
   * Gives the window to a person. Automation is refused until `release`, or until the person is idle.
   * @example await session.control.take({ idleSeconds: 300 });
   */
  take({ idleSeconds, ...options }: TakeOptions = {}): Promise<ControlState> {
    const idle_deadline = idleSeconds === undefined ? undefined : `+${idleSeconds}s`;
    return this.update({ controller: 'human', idle_deadline }, options);
  }

  release(options?: CallOptions): Promise<ControlState> {
    return this.update({ controller: 'agent' }, options);
  }

  update(
    patch: Omit<ControlPatch, 'actor_type'>,
    { force, signal }: Pick<TakeOptions, 'force' | 'signal'> = {},
  ): Promise<ControlState> {
    const body: ControlPatch = { ...patch, actor_type: force ? 'admin_override' : 'user_click' };
    return this.withCurrentEtag(signal, (headers) =>
      this.routes.call('control.update', { body, headers, query: { force }, signal }),
    );
  }

  /**
   * Calls for a person. It shows in the control state and as a `help_requested` event.
   * @example await session.control.notify({ reason: 'human_needed', detail: 'Solve the CAPTCHA.' });
   */
  async notify(request: HelpRequest, { signal }: CallOptions = {}): Promise<void> {
    await this.withCurrentEtag(signal, (headers) =>
      this.routes.call('control.notify', { body: request, headers, signal }),
    );
  }

  /**
   * Events from now on, or those after an id.
   * @example
   * const { last_event_id: after } = await session.control.take();
   * for await (const event of session.control.events({ after })) if (event.type === 'controller_changed') break;
   */
  events({ after, signal }: { after?: number } & CallOptions = {}): AsyncGenerator<ControlEvent> {
    const headers = after === undefined ? undefined : { 'last-event-id': String(after) };
    return this.routes.events('control.events', { headers, signal });
  }

  /**
   * A token for one connection to the live view, to be used within two minutes.
   * @example desktopElement.getToken = () => session.control.desktopToken();
   */
  desktopToken(request: DesktopTokenRequest = {}, options?: CallOptions): Promise<DesktopToken> {
    return this.routes.call('liveView.createToken', { ...options, body: request });
  }

  private async withCurrentEtag<T>(
    signal: AbortSignal | undefined,
    call: (headers: Record<string, string>) => Promise<T>,
  ): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const current = await this.routes.request('control.get', { signal });
      await readText(current.body);
      try {
        return await call({ 'if-match': current.header('etag') ?? '' });
      } catch (error) {
        const stale = error instanceof ConiferError && error.slug === 'precondition-failed';
        if (!stale || attempt === ATTEMPTS) throw error;
      }
    }
  }
}
