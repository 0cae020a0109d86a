import type { Logger } from 'pino';
import type { AuditEntry } from '../access/audit-log.ts';
import type { Tokens } from '../access/tokens.ts';
import type { Computers } from '../computer/computers.ts';
import type { LoadMeter } from '../computer/load-meter.ts';
import type { Config } from '../contract/config/index.ts';
import type { Store } from '../store/store.ts';

/** What routes act on. */
export interface Daemon {
  readonly version: string;
  readonly runtime: string;
  readonly config: Config;
  readonly log: Logger;
  readonly store: Store;
  readonly tokens: Tokens;
  readonly computers: Computers;
  readonly load: LoadMeter;
  /** The TCP address. */
  readonly url: string;
  /** Where people reach the daemon: `public_url`, or else `url`. */
  readonly publicUrl: string;
  audit(entry: AuditEntry): void;
}
