import type { Approval, Decision } from '../contract/changes.ts';
import type { CallOptions } from './endpoint.ts';
import { ComputerPart } from './route-client.ts';

/** What waits for a person in a Computer's sessions: held requests, drafts to activate and batches. */
export class Approvals extends ComputerPart {
  async list(options?: CallOptions): Promise<Approval[]> {
    return (await this.routes.call('approvals.list', options)).approvals;
  }

  /** A JPEG of the page, as it was when its request was held. */
  async picture(id: string, options?: CallOptions): Promise<AsyncIterable<Uint8Array>> {
    return (await this.routes.request('approvals.picture', { ...options, params: { id } })).body;
  }

  decide(id: string, decision: Decision, options?: CallOptions): Promise<void> {
    return this.routes.call('approvals.decide', { ...options, params: { id }, body: { decision } });
  }
}
