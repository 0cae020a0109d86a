import type { ControlEvent, ControlPatch, ControlState, HelpRequest } from '../contract/control.ts';
import { ConiferError } from '../contract/errors.ts';
import type { DesktopToken, DesktopTokenRequest } from '../contract/live.ts';
import { type CallOptions, readText, SessionPart } from './endpoint.ts';

export interface TakeOptions extends CallOptions {
  /** How long the person may do nothing before control returns. */
  idleSeconds?: number;
  /** Also when a person holds another session of the Computer, who then loses it. */
  force?: boolean;
}

const ATTEMPTS = 3;

/** Who has a session's window, automation or a person; and the way to its live view. */
export class Control extends SessionPart {
  private get path(): string {
    return `/v1/sessions/${this.session}/control`;
  }

  get(options?: CallOptions): Promise<ControlState> {
    return this.computer.call('GET', this.path, options);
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
    const json = { ...patch, actor_type: force ? 'admin_override' : 'user_click' };
    return this.onCurrentState(signal, (headers) =>
      this.computer.call('PATCH', this.path, { json, headers, query: { force }, signal }),
    );
  }

  /**
   * Calls for a person. It shows in the control state and as a `help_requested` event.
   * @example await session.control.notify({ reason: 'human_needed', detail: 'Solve the CAPTCHA.' });
   */
  async notify(json: HelpRequest, { signal }: CallOptions = {}): Promise<void> {
    await this.onCurrentState(signal, (headers) =>
      this.computer.call('POST', `${this.path}/notify`, { json, headers, signal }),
    );
  }

  /**
   * Events from now on, or those after an id.
   * @example
   * const { last_event_id: after } = await session.control.take();
   * for await (const event of session.control.events({ after })) if (event.type === 'controller_changed') break;
   */
  async *events({ after, signal }: { after?: number } & CallOptions = {}): AsyncGenerator<ControlEvent> {
    const headers = after === undefined ? undefined : { 'last-event-id': String(after) };
    const frames = this.computer.events<ControlEvent>('GET', `${this.path}/events`, { headers, signal });
    for await (const { data } of frames) yield data;
  }

  /**
   * A token for one connection to the live view, to be used within two minutes.
   * @example desktopElement.getToken = () => session.control.desktopToken();
   */
  desktopToken(json: DesktopTokenRequest = {}, options?: CallOptions): Promise<DesktopToken> {
    return this.computer.call('POST', `/v1/sessions/${this.session}/desktop-token`, { ...options, json });
  }

  private async onCurrentState<T>(
    signal: AbortSignal | undefined,
    call: (headers: Record<string, string>) => Promise<T>,
  ): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const current = await this.computer.request('GET', this.path, { signal });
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
