import type { Logger } from 'pino';
import type { AuditEntry } from '../access/audit-log.ts';
import type { Tokens } from '../access/tokens.ts';
import type { Config } from '../contract/config/index.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { DamageLog } from '../store/damage.ts';
import type { Store } from '../store/store.ts';
import type { KeyFile } from '../vault/key-file.ts';

/** What all Computers of a daemon share. */
export interface Services {
  readonly home: string;
  readonly config: Config;
  readonly log: Logger;
  readonly store: Store;
  readonly damage: DamageLog;
  readonly vaultKey: KeyFile;
  readonly tokens: Tokens;
  readonly runtime: Runtime;
  /** Where people reach the daemon: `public_url`, or else its TCP address. */
  readonly publicUrl: string;
  audit(entry: AuditEntry): void;
}
