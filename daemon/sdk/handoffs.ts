import type { HandoffDetail, HandoffPage } from '../contract/handoffs.ts';
import { SessionPart } from './route-client.ts';

/** The periods in which a person had control of a session, and what they did. */
export class Handoffs extends SessionPart {
  /**
   * Lists hand-offs, newest first.
   * @example const { handoffs } = await session.handoffs.list({ limit: 1 });
   */
  list(query: { limit?: number; before?: string } = {}): Promise<HandoffPage> {
    return this.routes.call('handoffs.list', { query });
  }

  /** What the person did. The values of password, one-time-code and card fields are not in it. */
  get(id: string): Promise<HandoffDetail> {
    return this.routes.call('handoffs.get', { params: { id } });
  }
}
