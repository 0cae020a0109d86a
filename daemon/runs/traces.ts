import { createReadStream, existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { Logger } from 'pino';
import { MIB } from '../contract/config/limits.ts';
import type { RunsConfig } from '../contract/config/runs.ts';
import { ConiferError } from '../contract/errors.ts';
import type { Run, TraceStep } from '../contract/runs.ts';
import { zipOf } from '../files/zip.ts';
import type { DoneStep } from '../skills/replay/run-observer.ts';
import type { RunsDatabase } from './database.ts';

const MOST_STEPS = 10_000;

/** The actions of each run. Pictures are files, so that no large write holds up the daemon. */
export class Traces {
  private total?: number;
  private readonly writing = new Map<Promise<void>, string>();

  constructor(
    private readonly db: RunsDatabase,
    private readonly config: RunsConfig,
    private readonly log: Logger,
  ) {}

  /** It never throws: a trace that can't be kept is no reason to stop a run. */
  add(runId: string, step: DoneStep, picture?: () => Promise<Buffer | undefined>): void {
    if (!this.config.trace_mb) return;
    const work = this.store(runId, step, picture)
      .catch((err) => this.log.warn({ err }, 'a step of a trace was not kept'))
      .finally(() => this.writing.delete(work));
    this.writing.set(work, runId);
  }

  /** Resolves when the pictures that the run has asked for so far are stored. */
  async settled(runId: string): Promise<void> {
    await Promise.all([...this.writing].flatMap(([work, id]) => (id === runId ? work : [])));
  }

  async steps(runId: string): Promise<TraceStep[]> {
    await this.settled(runId);
    return this.db
      .records<Omit<TraceStep, 'picture'>>('SELECT record FROM steps WHERE run_id = ? ORDER BY number', runId)
      .map((step) => ({ ...step, picture: existsSync(this.pathOf(runId, step.number)) }));
  }

  picture({ id }: Run, number: number): Readable {
    if (existsSync(this.pathOf(id, number))) return createReadStream(this.pathOf(id, number));
    throw new ConiferError('file-not-found', "That step has no picture. Read the run's trace.");
  }

  async export(run: Run): Promise<Readable> {
    const steps = await this.steps(run.id);
    const modified = new Date(run.created_at);
    const json = Buffer.from(JSON.stringify({ run, steps }, null, 2));
    return zipOf([
      { path: 'trace.json', modified, open: async () => Readable.from([json]) },
      ...steps
        .filter(({ picture }) => picture)
        .map(({ number }) => ({
          path: `${number}.jpg`,
          modified,
          open: async () => this.picture(run, number),
        })),
    ]);
  }

  async remove(runId: string): Promise<void> {
    const [trace] = this.db.rows<{ bytes: number }>(
      'DELETE FROM traces WHERE run_id = ? RETURNING bytes',
      runId,
    );
    if (!trace) return;
    if (this.total !== undefined) this.total -= trace.bytes;
    this.db.run('DELETE FROM steps WHERE run_id = ?', runId);
    await rm(this.dirOf(runId), { recursive: true, force: true });
  }

  private async store(
    runId: string,
    step: DoneStep,
    picture?: () => Promise<Buffer | undefined>,
  ): Promise<void> {
    const [{ last = 0 } = {}] = this.db.rows<{ last: number }>(
      'SELECT coalesce(max(number), 0) AS last FROM steps WHERE run_id = ?',
      runId,
    );
    if (last >= MOST_STEPS) return;
    const record = JSON.stringify({ number: last + 1, ...step });
    this.db.run('INSERT INTO steps VALUES (?, ?, ?)', runId, last + 1, record);
    this.count(runId, record.length);
    const bytes = this.config.pictures ? await picture?.() : undefined;
    if (!this.db.exists) return;
    if (bytes?.length) {
      this.count(runId, bytes.length);
      await mkdir(this.dirOf(runId), { recursive: true });
      await writeFile(this.pathOf(runId, last + 1), bytes);
    }
    while ((this.total ?? 0) > this.config.trace_mb * MIB) {
      const [oldest] = this.db.rows<{ run_id: string }>('SELECT run_id FROM traces ORDER BY place LIMIT 1');
      if (!oldest) return;
      await this.remove(oldest.run_id);
    }
  }

  private count(runId: string, bytes: number): void {
    this.total ??= this.db.rows<{ sum: number }>('SELECT total(bytes) AS sum FROM traces')[0]?.sum ?? 0;
    this.total += bytes;
    this.db.run(
      'INSERT INTO traces (run_id, bytes) VALUES (?, ?) ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes',
      runId,
      bytes,
    );
  }

  private dirOf(runId: string): string {
    // The id may have come with an import.
    return join(this.db.dir, 'pictures', runId.replace(/[^\w-]/g, '_') || '_');
  }

  private pathOf(runId: string, number: number): string {
    return join(this.dirOf(runId), `${number}.jpg`);
  }
}
