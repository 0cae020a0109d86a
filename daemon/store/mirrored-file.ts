import { z } from 'zod';
import { ConiferError } from '../contract/errors.ts';
import { writeDurablySync, writeIfRoom } from '../util/durable.ts';
import { type DamagedFile, type DamageReporter, parseJson, problemOf, readIfPresent } from './damage.ts';

const Header = z.object({ format: z.int().min(1), revision: z.int().default(0) });
const RESTORED = 'Its second copy takes its place, and nothing is lost.';

export interface MirroredFileOptions<T> {
  path: string;
  /** The version of its content. A file with a higher one is refused, untouched. */
  format: number;
  /** Of an object, without the keys `format` and `revision`. */
  schema: z.ZodType<T>;
  damage: DamageReporter;
}

interface Copy<T> {
  path: string;
  bytes?: Buffer;
  /** Absent if the file is missing or damaged. */
  content?: { revision: number; value: T };
}

/**
 * A small JSON file that is kept twice, as `NAME` and `NAME.mirror`, so that damage to one costs nothing.
 * Each write counts up a revision, which shows when one of them was put back from an older backup.
 */
export class MirroredFile<T extends object> {
  /** What both files were last seen to hold. It saves parsing them at each read. */
  private known?: Copy<T>;

  constructor(private readonly options: MirroredFileOptions<T>) {}

  /**
   * Restores a damaged file from the other. Undefined if nothing was ever written.
   * Throws `file-damaged` if neither can be read.
   */
  read(): T | undefined {
    const { path, damage } = this.options;
    if (this.known?.bytes && readIfPresent(path)?.equals(this.known.bytes)) return this.known.content?.value;
    const { best, stale, problem } = this.compare();
    if (!best?.content) {
      if (!problem) return undefined;
      const advice = 'Restore it from a backup, or run: conifer doctor';
      throw new ConiferError('file-damaged', `${path} ${problem}, and has no whole copy. ${advice}`);
    }
    if (stale && best.bytes) {
      if (problem) damage.report({ file: stale.path, problem, outcome: RESTORED, keep: 'copy' });
      // On a full disk the whole copy still serves.
      writeIfRoom(stale.path, best.bytes);
    }
    this.known = best;
    return best.content.value;
  }

  /** As `read`, but it changes nothing, and is undefined if neither file can be read. */
  peek(): T | undefined {
    if (this.known?.bytes && readIfPresent(this.options.path)?.equals(this.known.bytes))
      return this.known.content?.value;
    return this.compare().best?.content?.value;
  }

  /** Changes nothing. The result has no `repair` if neither file can be read. */
  check(): DamagedFile | undefined {
    const { best, stale, problem } = this.compare();
    if (!problem || !stale) return undefined;
    const { path: file } = stale;
    const bytes = best?.bytes;
    if (!bytes) return { file, problem, outcome: 'It has no whole copy. Restore it from a backup.' };
    return { file, problem, outcome: RESTORED, keep: 'copy', repair: () => writeDurablySync(file, bytes) };
  }

  write(value: T): void {
    const { path, format } = this.options;
    // Reading first brings a mirror that a crash left behind up to date, so it never falls two behind.
    if (this.peek()) this.read();
    const revision = (this.known?.content?.revision ?? 0) + 1;
    const text = JSON.stringify({ format, revision, ...value });
    this.known = undefined;
    writeDurablySync(path, text);
    writeDurablySync(`${path}.mirror`, text);
  }

  /** Picks the better of the two. The other is `stale`, and has a `problem` unless a crash explains it. */
  private compare(): { best?: Copy<T>; stale?: Copy<T>; problem?: string } {
    const main = this.load(this.options.path);
    const mirror = this.load(`${main.path}.mirror`);
    if (!main.content && !mirror.content)
      return main.bytes || mirror.bytes ? { stale: main, problem: problemOf(main.bytes) } : {};
    const lead = (main.content?.revision ?? -1) - (mirror.content?.revision ?? -1);
    if (!lead) return { best: main };
    const [best, stale] = lead > 0 ? [main, mirror] : [mirror, main];
    // The mirror is written second, so a crash can leave it one write behind, or not yet made.
    const oneBehind = mirror.content ? lead === 1 : !mirror.bytes && (main.content?.revision ?? 0) <= 1;
    if (lead > 0 && oneBehind) return { best, stale };
    return { best, stale, problem: stale.content ? 'is an older copy' : problemOf(stale.bytes) };
  }

  private load(path: string): Copy<T> {
    const bytes = readIfPresent(path);
    const json = parseJson(bytes);
    const header = Header.safeParse(json).data;
    if (!header) return { path, bytes };
    if (header.format > this.options.format)
      throw new Error(`${path} is in format ${header.format}, from a newer Conifer. Upgrade Conifer.`);
    const { format, revision, ...rest } = json as Record<string, unknown>;
    const value = this.options.schema.safeParse(rest).data;
    return { path, bytes, content: value && { revision: header.revision, value } };
  }
}
