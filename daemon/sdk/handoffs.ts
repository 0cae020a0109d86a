import type { HandoffDetail, HandoffPage } from '../contract/handoffs.ts';
import type { Pointed, Pointing, Teaching } from '../contract/teaching.ts';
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

  /** What the person in control has done so far. */
  teaching(): Promise<Teaching> {
    return this.routes.call('handoffs.teaching');
  }

  /**
   * While a person has control: says what is at a point of the window, and with `record` what it means for the skill.
   * @example await session.handoffs.point({ x: 300, y: 200, as: 'value', name: 'total', record: true });
   */
  point(pointing: Pointing): Promise<Pointed> {
    return this.routes.call('handoffs.point', { body: pointing });
  }

  /** What follows is done once, and no longer to each row. */
  endRows(): Promise<Teaching> {
    return this.routes.call('handoffs.endRows');
  }

  /** Takes back what was just pointed out. */
  undo(): Promise<Teaching> {
    return this.routes.call('handoffs.undo');
  }
}
