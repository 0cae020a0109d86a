import { createHash } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { readIfPresent } from '../store/damage.ts';

const REFERENCE = /"data":\{"file":"([\da-f]{32})"\}/g;

/**
 * Keeps screenshots out of an agent's database. SQLite writes on the event loop, which also carries CDP and
 * the live view, and these files are written beside it. The rows hold `data: { file }` in their place.
 */
export class ImageFiles {
  private readonly dir: string;
  private readonly unwritten = new Map<string, string>();
  private readonly stored = new Set<string>();
  private readonly queue = pLimit(1);

  constructor(
    stateDir: string,
    private readonly log: Logger,
  ) {
    this.dir = join(stateDir, 'images');
  }

  stringify(row: object): string {
    return JSON.stringify(row, (_key, value) =>
      isImage(value) ? { ...value, data: { file: this.put(value.data) } } : value,
    );
  }

  /** An image whose file was lost in a crash is left out. */
  parse<Row>(text: string): Row {
    return JSON.parse(text, (_key, value) => {
      if (!hasMediaType(value) || typeof value.data?.file !== 'string') return value;
      const { file } = value.data;
      const data = this.unwritten.get(file) ?? this.read(file);
      return data ? { ...value, data } : undefined;
    });
  }

  /** Removes the files that none of `rows()` names. */
  sweep(rows: () => string[]): void {
    this.inBackground(async () => {
      const names = await readdir(this.dir).catch(() => []);
      const used = new Set(rows().flatMap((row) => [...row.matchAll(REFERENCE)].map(([, name]) => name)));
      const unused = names.filter((name) => !used.has(name));
      for (const name of unused) this.stored.delete(name);
      for (const name of unused) await rm(join(this.dir, name), { force: true });
    });
  }

  async settled(): Promise<void> {
    await this.queue(() => {});
  }

  private read(name: string): string | undefined {
    const data = readIfPresent(join(this.dir, name))?.toString('base64');
    return data && nameOf(data) === name ? data : undefined;
  }

  private put(data: string): string {
    const name = nameOf(data);
    if (this.stored.has(name)) return name;
    this.stored.add(name);
    this.unwritten.set(name, data);
    this.inBackground(async () => {
      await mkdir(this.dir, { recursive: true });
      await writeFile(join(this.dir, name), data, 'base64').finally(() => this.unwritten.delete(name));
    });
    return name;
  }

  private inBackground(work: () => Promise<void>): void {
    this.queue(work).catch((err) => this.log.warn({ err }, "an agent's screenshots could not be stored"));
  }
}

const nameOf = (data: string) => createHash('sha256').update(data).digest('hex').slice(0, 32);

const hasMediaType = (value?: { mediaType?: unknown; media_type?: unknown } | null) =>
  /^image\//.test(String(value?.mediaType ?? value?.media_type));

const isImage = (value?: { data?: unknown; mediaType?: unknown } | null) =>
  hasMediaType(value) && typeof value?.data === 'string';
