import type { Logger } from 'pino';
import type { AgentConfig } from '../contract/config/agent.ts';
import type { History } from './history.ts';
import type { AgentHost } from './host.ts';
import type { Journal, TurnRecord } from './journal.ts';
import type { Model } from './model.ts';
import type { Takeover } from './takeover.ts';

/** What a running turn works with. */
export interface TurnParts {
  record: TurnRecord;
  host: AgentHost;
  model: Model;
  config: AgentConfig;
  journal: Journal;
  history: History;
  takeover: Takeover;
  log: Logger;
}
