import { appendFile, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { ConiferError, hasCode } from '../contract/errors.ts';
import type { Cookie, CookieChange } from './extension/api.ts';

/** How many lines beyond one a cookie the file may have before it is written anew. */
const SLACK_LINES = 2000;
const RETRY_MS = 1000;
const DURABLE = { mode: 0o600, flush: true };

function keyOf({ name, domain, path, partitionKey }: Cookie): string {
  return JSON.stringify([name, domain, path, partitionKey?.topLevelSite, partitionKey?.hasCrossSiteAncestor]);
}

/** Expiry times lose their last digits on the way through Chromium. */
function contentOf({ value, secure, httpOnly, sameSite, expirationDate = 0 }: Cookie): string {
  return JSON.stringify([value, secure, httpOnly, sameSite, Math.round(expirationDate)]);
}

const lineOf = (change: CookieChange) => `${JSON.stringify(change)}\n`;

/**
 * The Computer's cookies, as one change a line. Chromium saves its own only every 30 seconds and drops
 * those without an expiry, so at a start the journal wins.
 */
export class CookieJournal {
  private readonly path: string;
  private readonly jar = new Map<string, Cookie>();
  private existed = false;
  private unwritten: string[] = [];
  /** Infinite while the file can't be appended to: its last line may be torn. */
  private lines = Infinity;
  private writing?: Promise<void>;
  private retry?: NodeJS.Timeout;

  private constructor(
    dir: string,
    private readonly log: Logger,
  ) {
    this.path = join(dir, 'cookies.jsonl');
  }

  static async open(dir: string, log: Logger): Promise<CookieJournal> {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const journal = new CookieJournal(dir, log);
    const saved = await readFile(journal.path, 'utf8').catch((error) => {
      if (!hasCode(error, 'ENOENT')) throw error;
    });
    journal.existed = saved !== undefined;
    for (const line of saved?.split('\n').filter(Boolean) ?? []) {
      try {
        journal.apply(JSON.parse(line));
      } catch {
        log.warn('a line of the cookie journal is damaged and was left out');
      }
    }
    return journal;
  }

  /** What makes the profile's cookies those of the journal. A profile without a journal stands as it is. */
  corrections(inProfile: Cookie[]): CookieChange[] {
    if (!this.existed) return [];
    const present = new Map(inProfile.map((cookie) => [keyOf(cookie), contentOf(cookie)]));
    const removed = inProfile.filter((cookie) => !this.jar.has(keyOf(cookie)));
    const missing = [...this.jar.values()].filter(
      (cookie) => present.get(keyOf(cookie)) !== contentOf(cookie),
    );
    return [
      ...removed.map((cookie) => ({ cookie, removed: true })),
      ...missing.map((cookie) => ({ cookie, removed: false })),
    ];
  }

  record(change: CookieChange): void {
    this.apply(change);
    this.unwritten.push(lineOf(change));
    this.flush();
  }

  /** Starts again from the whole jar. */
  replace(cookies: Cookie[]): void {
    this.jar.clear();
    for (const cookie of cookies) this.apply({ cookie, removed: false });
    this.lines = Infinity;
    this.flush();
  }

  /** Resolves once every change so far is on disk. */
  async saved(): Promise<void> {
    await this.writing;
    if (this.retry)
      throw new ConiferError('storage-exhausted', 'Cookies could not be saved. Free some disk space.');
  }

  async close(): Promise<void> {
    if (this.retry) this.flush();
    await this.writing;
    clearTimeout(this.retry);
  }

  private apply({ cookie, removed }: CookieChange): void {
    if (removed) this.jar.delete(keyOf(cookie));
    else this.jar.set(keyOf(cookie), cookie);
  }

  private flush(): void {
    clearTimeout(this.retry);
    this.retry = undefined;
    this.writing ??= this.write();
  }

  private async write(): Promise<void> {
    try {
      do {
        const batch = this.unwritten.splice(0);
        this.lines += batch.length;
        if (this.lines <= this.jar.size + SLACK_LINES) await appendFile(this.path, batch.join(''), DURABLE);
        else await this.rewrite();
      } while (this.unwritten.length || this.lines === Infinity);
    } catch (err) {
      this.log.error({ err }, 'cookies could not be saved; trying again');
      this.lines = Infinity;
      this.retry = setTimeout(() => this.flush(), RETRY_MS);
    }
    this.writing = undefined;
  }

  private async rewrite(): Promise<void> {
    const lines = [...this.jar.values()].map((cookie) => lineOf({ cookie, removed: false }));
    this.lines = lines.length;
    await writeFile(`${this.path}.new`, lines.join(''), DURABLE);
    await rename(`${this.path}.new`, this.path);
  }
}
