import type { Logger } from 'pino';
import type { AgentConfig } from '../contract/config/agent.ts';
import type { History } from './history.ts';
import type { AgentHost } from './host.ts';
import type { Model } from './model.ts';
import type { Takeover } from './takeover.ts';
import type { TurnRecord, TurnStore } from './turn-store.ts';

/** What a running turn works with. */
export interface TurnContext {
  record: TurnRecord;
  host: AgentHost;
  model: Model;
  config: AgentConfig;
  store: TurnStore;
  history: History;
  takeover: Takeover;
  log: Logger;
}
