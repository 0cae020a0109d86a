import { mkdir } from 'node:fs/promises';
import type { Logger } from 'pino';
import { ConiferError } from '../contract/errors.ts';
import type { DamageReporter } from '../store/damage.ts';
import { appendDurably } from '../util/durable.ts';
import {
  type JournalContent,
  journalPath,
  lineOf,
  readJournal,
  writeJournal,
} from './cookie-journal-file.ts';
import type { Cookie, CookieChange } from './extension/api.ts';

/** The file is written anew once it has doubled, and grown by this many lines besides. */
const SLACK_LINES = 2000;
const RETRY_MS = 1000;
/** A removal is remembered until Chromium has surely saved it too. */
const REMOVAL_KEPT_MS = 300_000;

function keyOf({ name, domain, path, partitionKey }: Cookie): string {
  return JSON.stringify([name, domain, path, partitionKey?.topLevelSite, partitionKey?.hasCrossSiteAncestor]);
}

/** Expiry times lose their last digits on the way through Chromium. */
function contentOf({ value, secure, httpOnly, sameSite, expirationDate = 0 }: Cookie): string {
  return JSON.stringify([value, secure, httpOnly, sameSite, Math.round(expirationDate)]);
}

/**
 * The Computer's cookies, as one change a line. Chromium saves its own only every 30 seconds, so at a start
 * the journal wins for each cookie of which it knows the last change. For the others, the profile stands.
 */
export class CookieJournal {
  /** The last change of each cookie. */
  private readonly jar = new Map<string, CookieChange & { at: number }>();
  private unwritten: string[] = [];
  /** Infinite while the file can't be appended to: its last line may be torn. */
  private lines = Infinity;
  private mostLines = 0;
  private writing?: Promise<void>;
  private retry?: NodeJS.Timeout;

  private constructor(
    private readonly path: string,
    private readonly log: Logger,
  ) {}

  /** Resolves with the journal, and with a way to find what it holds that the profile lacks. */
  static async open(dir: string, damage: DamageReporter, log: Logger) {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const path = journalPath(dir);
    const stored = readJournal(path);
    if (stored.damage) damage.report(stored.damage);
    return {
      journal: new CookieJournal(path, log),
      corrections: (inProfile: Cookie[]) => corrections(stored, inProfile),
    };
  }

  record(change: CookieChange): void {
    this.apply(change);
    this.unwritten.push(
      lineOf(change.removed ? { ...change, cookie: { ...change.cookie, value: '' } } : change),
    );
    this.startWriting();
  }

  /** Records whatever differs from these, which are all of Chromium's cookies. */
  catchUp(cookies: Cookie[]): void {
    const present = new Set(cookies.map(keyOf));
    for (const [key, { cookie, removed }] of this.jar)
      if (!removed && !present.has(key)) this.record({ cookie, removed: true });
    for (const cookie of cookies) {
      const known = this.jar.get(keyOf(cookie));
      if (!known || known.removed || contentOf(known.cookie) !== contentOf(cookie))
        this.record({ cookie, removed: false });
    }
  }

  /** Starts again from all of Chromium's cookies. Any other that it had, or that is in `former`, is gone. */
  replace(cookies: Cookie[], former: Cookie[] = []): void {
    const had = [...this.jar.values()].flatMap(({ cookie, removed }) => (removed ? [] : cookie));
    for (const cookie of [...former, ...had]) this.apply({ cookie, removed: true });
    for (const cookie of cookies) this.apply({ cookie, removed: false });
    this.lines = Infinity;
    this.startWriting();
  }

  /** Resolves once every change so far is on disk. */
  async saved(): Promise<void> {
    await this.writing;
    if (this.retry)
      throw new ConiferError('storage-exhausted', 'Cookies could not be saved. Free some disk space.');
  }

  async close(): Promise<void> {
    if (this.retry) this.startWriting();
    await this.writing;
    clearTimeout(this.retry);
  }

  private apply({ cookie, removed }: CookieChange): void {
    this.jar.set(keyOf(cookie), {
      cookie: removed ? { ...cookie, value: '' } : cookie,
      removed,
      at: Date.now(),
    });
  }

  private startWriting(): void {
    clearTimeout(this.retry);
    this.retry = undefined;
    this.writing ??= this.write();
  }

  private async write(): Promise<void> {
    try {
      do {
        const batch = this.unwritten.splice(0);
        this.lines += batch.length;
        if (this.lines <= this.mostLines) await appendDurably(this.path, batch.join(''));
        else await this.rewrite();
      } while (this.unwritten.length || this.lines === Infinity);
    } catch (err) {
      this.log.error({ err }, 'cookies could not be saved; trying again');
      this.lines = Infinity;
      this.retry = setTimeout(() => this.startWriting(), RETRY_MS);
    }
    this.writing = undefined;
  }

  private async rewrite(): Promise<void> {
    const now = Date.now();
    for (const [key, { removed, at }] of this.jar)
      if (removed && now - at > REMOVAL_KEPT_MS) this.jar.delete(key);
    this.lines = this.jar.size;
    this.mostLines = this.lines * 2 + SLACK_LINES;
    await writeJournal(this.path, [...this.jar.values()]);
  }
}

function corrections({ doubtful, certain }: JournalContent, inProfile: Cookie[]): CookieChange[] {
  const present = new Map(inProfile.map((cookie) => [keyOf(cookie), contentOf(cookie)]));
  const fillingGaps = doubtful.filter(({ cookie }) => !present.has(keyOf(cookie)));
  const last = new Map([...fillingGaps, ...certain].map((change) => [keyOf(change.cookie), change]));
  return [...last].flatMap(([key, change]) => {
    const differs = change.removed ? present.has(key) : present.get(key) !== contentOf(change.cookie);
    return differs ? change : [];
  });
}
