// What brings a durable session back: a file in its own directory, which goes when the session is destroyed.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { z } from 'zod';
import { CreateSession } from '../contract/sessions.ts';
import { type DamageReporter, parseJson, problemOf, readIfPresent } from '../store/damage.ts';
import { syncPathSync, writeDurablySync } from '../util/durable.ts';

const SAVE_AFTER_MS = 500;

const SavedSession = z.object({
  format: z.literal(1),
  id: z.string(),
  request: CreateSession,
  token_hashes: z.array(z.string()),
  tabs: z.array(z.object({ url: z.string(), active: z.boolean() })),
  shell: z.object({ directory: z.string(), variables: z.array(z.tuple([z.string(), z.string()])) }),
});
export type SavedSession = z.output<typeof SavedSession>;

const fileIn = (stateDir: string) => join(stateDir, 'session.json');

/** The durable sessions below a Computer's `sessions`, by name. */
export function savedSessions(dir: string, damage: DamageReporter): [string, SavedSession][] {
  return (existsSync(dir) ? readdirSync(dir) : []).flatMap((name) => {
    const file = fileIn(join(dir, name, 'state'));
    const bytes = readIfPresent(file);
    const saved = SavedSession.safeParse(parseJson(bytes)).data;
    const outcome = `The session ${name} does not come back. Its files are kept for a new one of that name.`;
    if (bytes && !saved) damage.report({ file, problem: problemOf(bytes), outcome, keep: 'move' });
    return saved ? [[name, saved]] : [];
  });
}

export function forgetSession(stateDir: string): void {
  if (!existsSync(fileIn(stateDir))) return;
  rmSync(fileIn(stateDir));
  syncPathSync(stateDir);
}

/** Keeps one durable session's file up to date. */
export class SessionSaver {
  private timer?: NodeJS.Timeout;
  private written = '';
  private closed = false;

  constructor(
    private readonly stateDir: string,
    private saved: SavedSession,
    private readonly read: () => Partial<SavedSession>,
    private readonly log: Logger,
  ) {}

  addToken(hash: string): void {
    this.save({ token_hashes: [...this.saved.token_hashes, hash] });
  }

  saveSoon(): void {
    this.timer ??= setTimeout(() => this.saveIfPossible(), SAVE_AFTER_MS);
  }

  save(changes: Partial<SavedSession> = {}): void {
    if (this.closed) return;
    const saved = { ...this.saved, ...this.read(), ...changes };
    const text = JSON.stringify(saved);
    if (text !== this.written) writeDurablySync(fileIn(this.stateDir), text);
    [this.saved, this.written] = [saved, text];
  }

  close(): void {
    this.saveIfPossible();
    this.closed = true;
  }

  private saveIfPossible(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    try {
      this.save();
    } catch (err) {
      this.log.warn({ err }, 'a durable session could not be saved');
    }
  }
}
