import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { ConiferError } from '../contract/errors.ts';
import { writeDurablySync } from '../util/durable.ts';
import { type DamageReporter, parseJson, problemOf } from './damage.ts';

const Header = z.object({ format: z.int().min(1), revision: z.int().default(0) });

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
  /** The revision that both files were last seen to have. */
  private revision?: number;

  constructor(private readonly options: MirroredFileOptions<T>) {}

  /**
   * Restores a damaged file from the other. Undefined if nothing was ever written.
   * Throws `file-damaged` if neither can be read.
   */
  read(): T | undefined {
    const main = this.load(this.options.path);
    if (main.content && main.content.revision === this.revision) return main.content.value;
    const { best, stale, problem } = this.compare(main);
    if (!best?.content) {
      if (!problem) return undefined;
      const advice = 'Restore it from a backup, or run: conifer doctor';
      throw new ConiferError('file-damaged', `${main.path} ${problem}, and has no whole copy. ${advice}`);
    }
    if (stale && best.bytes) {
      const outcome = 'It was restored from its second copy, and nothing is lost.';
      if (problem) this.options.damage.report({ file: stale.path, problem, outcome, keep: 'copy' });
      writeDurablySync(stale.path, best.bytes);
    }
    this.revision = best.content.revision;
    return best.content.value;
  }

  /** Changes nothing. Says which file is damaged, if one is, and whether `read` can restore it. */
  check(): { file: string; problem: string; restorable: boolean } | undefined {
    const { best, stale, problem } = this.compare(this.load(this.options.path));
    return problem && stale ? { file: stale.path, problem, restorable: Boolean(best) } : undefined;
  }

  write(value: T): void {
    const { path, format } = this.options;
    const revision = (this.revision ?? this.compare(this.load(path)).best?.content?.revision ?? 0) + 1;
    const text = JSON.stringify({ format, revision, ...value });
    this.revision = undefined;
    writeDurablySync(path, text);
    writeDurablySync(`${path}.mirror`, text);
    this.revision = revision;
  }

  /** Picks the better of the two. The other is `stale`, and has a `problem` unless a crash explains it. */
  private compare(main: Copy<T>): { best?: Copy<T>; stale?: Copy<T>; problem?: string } {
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
    if (!existsSync(path)) return { path };
    const bytes = readFileSync(path);
    const json = parseJson(bytes.toString());
    const header = Header.safeParse(json).data;
    if (!header) return { path, bytes };
    if (header.format > this.options.format)
      throw new Error(`${path} is in format ${header.format}, from a newer Conifer. Upgrade Conifer.`);
    const { format, revision, ...rest } = json as Record<string, unknown>;
    const value = this.options.schema.safeParse(rest).data;
    return { path, bytes, content: value && { revision: header.revision, value } };
  }
}
