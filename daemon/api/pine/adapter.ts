import { Tickets } from '../../access/tickets.ts';
import type { Grant } from '../../access/tokens.ts';
import { PineRecords } from '../../store/pine.ts';
import type { Daemon } from '../daemon.ts';
import { Claims } from './claims.ts';
import { Sandboxes } from './sandboxes.ts';

export const CONTROL_TOKEN_SECONDS = 900;

interface Adapter {
  claims: Claims;
  sandboxes: Sandboxes;
  /** Each stands for the project key that asked for it. */
  controlTokens: Tickets<Grant>;
}

const adapters = new WeakMap<Daemon, Adapter>();

/** Made on first use, so a daemon that no Pine client calls carries none of it. */
export function pineOf(daemon: Daemon): Adapter {
  let adapter = adapters.get(daemon);
  if (!adapter) {
    const records = new PineRecords(daemon.store.db);
    const claims = new Claims(daemon.computers, records);
    adapter = {
      claims,
      sandboxes: new Sandboxes(daemon.computers, records, claims),
      controlTokens: new Tickets('lt', CONTROL_TOKEN_SECONDS * 1000),
    };
    adapters.set(daemon, adapter);
  }
  return adapter;
}
