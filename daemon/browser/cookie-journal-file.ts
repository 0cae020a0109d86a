// The cookie journal on disk: a header, the whole jar as it was when the file was made, and one change a line.
import { join } from 'node:path';
import { z } from 'zod';
import { type DamagedFile, parseJson, problemOf, readIfPresent } from '../store/damage.ts';
import { refuseNewer } from '../store/sqlite.ts';
import { writeDurably } from '../util/durable.ts';
import type { CookieChange } from './extension/api.ts';

const FORMAT = 2;

/** `lines` were written with the header in one step, so no crash can leave fewer. */
const Header = z.object({ format: z.int(), lines: z.int() });

const Change: z.ZodType<CookieChange> = z.object({
  cookie: z.object({
    name: z.string(),
    value: z.string(),
    domain: z.string(),
    path: z.string(),
    secure: z.boolean(),
    httpOnly: z.boolean(),
    sameSite: z.enum(['no_restriction', 'lax', 'strict', 'unspecified']),
    expirationDate: z.number().optional(),
    partitionKey: z
      .object({ topLevelSite: z.string().optional(), hasCrossSiteAncestor: z.boolean().optional() })
      .optional(),
  }),
  removed: z.boolean(),
});

export interface JournalContent {
  /** Changes that a damaged line may have overruled. */
  doubtful: CookieChange[];
  certain: CookieChange[];
  damage?: DamagedFile;
}

export const journalPath = (identityDir: string) => join(identityDir, 'cookies.jsonl');

export const lineOf = ({ cookie, removed }: CookieChange) => `${JSON.stringify({ cookie, removed })}\n`;

export function writeJournal(path: string, changes: CookieChange[]): Promise<void> {
  const header = JSON.stringify({ format: FORMAT, lines: changes.length });
  return writeDurably(path, `${header}\n${changes.map(lineOf).join('')}`);
}

export function readJournal(path: string): JournalContent {
  const bytes = readIfPresent(path);
  if (!bytes) return { doubtful: [], certain: [] };
  // What follows the last line end was being appended during a crash.
  const [first, ...lines] = bytes.toString().split('\n').slice(0, -1);
  const header = Header.safeParse(parseJson(first)).data;
  refuseNewer(path, header?.format ?? 0, FORMAT);
  const changes = lines.map((line) => Change.safeParse(parseJson(line)).data);
  const isShort = !header || changes.length < header.lines;
  const trustedFrom = isShort ? changes.length : changes.lastIndexOf(undefined) + 1;
  const content = {
    doubtful: changes.slice(0, trustedFrom).filter((change) => change !== undefined),
    certain: changes.slice(trustedFrom).filter((change) => change !== undefined),
  };
  if (!isShort && !trustedFrom) return content;
  const outcome =
    "The cookies in Chromium's profile serve in its place. They may lack the last 30 seconds before a crash.";
  return { ...content, damage: { file: path, problem: problemOf(bytes), outcome, keep: 'copy' } };
}
