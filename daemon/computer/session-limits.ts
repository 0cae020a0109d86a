// MCP makes a session that is missing, as after a restart. It must not come back with more power than it was given.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ConiferError } from '../contract/errors.ts';
import { CreateSession } from '../contract/sessions.ts';
import { parseJson, readIfPresent } from '../store/damage.ts';
import { writeDurablySync } from '../util/durable.ts';

/** The limits that each name's latest session was created with. */
export class SessionLimits {
  constructor(private readonly dir: () => string) {}

  keep(name: string, { allowed_sites, changes, browser, blind }: CreateSession): void {
    if (!(allowed_sites || changes || blind || browser === false)) return void this.forget(name);
    mkdirSync(this.dir(), { recursive: true });
    writeDurablySync(this.fileOf(name), JSON.stringify({ allowed_sites, changes, browser, blind }));
  }

  of(name: string): CreateSession {
    const bytes = readIfPresent(this.fileOf(name));
    const limits = bytes ? CreateSession.safeParse(parseJson(bytes)).data : {};
    if (limits) return limits;
    throw new ConiferError(
      'session-not-found',
      `The limits of the session "${name}" can't be read. Create it again, with those that it should have.`,
    );
  }

  forget(name: string): void {
    rmSync(this.fileOf(name), { force: true });
  }

  private fileOf(name: string): string {
    return join(this.dir(), `${name}.json`);
  }
}
