import { constants, cpSync, existsSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Logger } from 'pino';
import { Damage } from '../contract/damage.ts';
import { describeDamage } from '../contract/describe-damage.ts';
import { syncPathSync, writeDurablySync } from '../util/durable.ts';

const KEPT_NOTICES = 200;

/** Matches the path of damaged content that was kept. */
export const KEPT_PATH = /\.damaged-\d{8}T\d{9}Z/;

export interface DamageReport {
  /** An absolute path in the home. */
  file: string;
  /** Follows the file's name in a sentence, such as "is empty". It must not quote the content. */
  problem: string;
  /** Whole sentences for a person: what serves in its place, and what is lost. */
  outcome: string;
  /** Keeps the content beside the file, as `NAME.damaged-TIME`. Ask for it before replacing the file. */
  keep?: 'copy' | 'move';
}

/** What a check of the home found. The check itself changes nothing. */
export interface DamagedFile extends DamageReport {
  /** Brings about the `outcome`. Absent where only a backup can help. */
  repair?(): void | Promise<void>;
}

/** Where the reader of a file says that it is damaged. */
export interface DamageReporter {
  /** Throws only if the content was to be kept and can't be. The file must then be left as it is. */
  report(damage: DamageReport): void;
}

/** The damage found in a home. It is kept in `damage.jsonl`, so that it is still shown after a restart. */
export class DamageLog implements DamageReporter {
  private readonly path: string;
  /** Notices that a full disk had no room for. */
  private unwritten: Damage[] = [];

  constructor(
    private readonly home: string,
    private readonly log: Logger,
  ) {
    this.path = join(home, 'damage.jsonl');
  }

  report({ file, problem, outcome, keep }: DamageReport): void {
    const kept = keep && keepContent(file, keep);
    const inHome = relative(this.home, file);
    const damage: Damage = {
      file: inHome,
      computer_id: /^computers\/([^/]+)/.exec(inHome)?.[1] ?? null,
      problem,
      outcome,
      kept_as: kept ? relative(this.home, kept) : null,
      found_at: new Date().toISOString(),
    };
    const known = this.list();
    // A file that can't be repaired is met again at each use.
    if (!kept && known.some((other) => other.file === inHome && other.problem === problem)) return;
    this.log.error({ file }, describeDamage(damage));
    try {
      const lines = [...known, damage].slice(-KEPT_NOTICES).map((each) => `${JSON.stringify(each)}\n`);
      writeDurablySync(this.path, lines.join(''));
      this.unwritten = [];
    } catch (err) {
      this.log.warn({ err }, 'a notice of damage could not be stored');
      this.unwritten.push(damage);
    }
  }

  /** Oldest first. The file is read each time, since `conifer doctor` may have cleared it. */
  list(): Damage[] {
    const lines = readIfPresent(this.path)?.toString().split('\n') ?? [];
    return [...lines.flatMap((line) => Damage.safeParse(parseJson(line)).data ?? []), ...this.unwritten];
  }

  /** Forgets the notices. The kept files stay. */
  dismiss(): void {
    this.unwritten = [];
    rmSync(this.path, { force: true });
  }
}

/** Reports each file, keeps its content where that is asked for, and repairs it where that is possible. */
export async function repairAll(found: DamagedFile[], damage: DamageReporter): Promise<void> {
  for (const damaged of found) {
    damage.report(damaged);
    await damaged.repair?.();
  }
}

export function readIfPresent(file: string): Buffer | undefined {
  return existsSync(file) ? readFileSync(file) : undefined;
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string | Buffer = ''): unknown {
  try {
    return JSON.parse(text.toString());
  } catch {
    return undefined;
  }
}

/** The `problem` of a file whose content its reader can't use. */
export function problemOf(content: Uint8Array | undefined): string {
  if (!content) return 'is missing';
  if (!content.length) return 'is empty';
  return content.every((byte) => byte === 0) ? 'holds only zeros' : 'is cut short or garbled';
}

function keepContent(file: string, how: 'copy' | 'move'): string | undefined {
  const kept = `${file}.damaged-${new Date().toISOString().replace(/[-:.]/g, '')}`;
  // SQLite would delete the log of a database that is gone, with the last changes in it.
  if (how === 'move' && existsSync(`${file}-wal`)) renameSync(`${file}-wal`, `${kept}-wal`);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || (how === 'copy' && stats.isFile() && !stats.size)) return undefined;
  if (how === 'move') renameSync(file, kept);
  else cpSync(file, kept, { recursive: true, mode: constants.COPYFILE_FICLONE });
  syncPathSync(kept);
  syncPathSync(dirname(file));
  return kept;
}
