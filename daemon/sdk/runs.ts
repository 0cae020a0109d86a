import type { z } from 'zod';
import type { Artifact } from '../contract/files.ts';
import { isLive } from '../contract/run-words.ts';
import type * as runs from '../contract/runs.ts';
import type { CallOptions } from './endpoint.ts';
import { ComputerPart } from './route-client.ts';
import type { Bytes as Upload } from './transport.ts';

type Bytes = Promise<AsyncIterable<Uint8Array>>;
type StartOptions = CallOptions & { idempotencyKey?: string };

const keyed = ({ idempotencyKey, signal }: StartOptions = {}) => ({
  signal,
  headers: idempotencyKey ? { 'idempotency-key': idempotencyKey } : undefined,
});

/**
 * Runs as stored records. They outlive their caller and the daemon.
 * @example
 * const { id } = await computer.runs.start({ skill: 'open-issue', params: { title: 'Printer jams' } });
 * const { state, outputs } = await computer.runs.wait(id);
 */
export class Runs extends ComputerPart {
  start(request: z.input<typeof runs.StartRun>, options?: StartOptions): Promise<runs.Run> {
    return this.routes.call('runs.start', { ...keyed(options), body: request });
  }

  /** Newest first. */
  async list(query: Partial<runs.RunsQuery> = {}, options?: CallOptions): Promise<runs.Run[]> {
    return (await this.routes.call('runs.list', { ...options, query })).runs;
  }

  get(id: string, options?: CallOptions): Promise<runs.Run> {
    return this.routes.call('runs.get', { ...options, params: { id } });
  }

  /** Resolves at its end, however that is. Aborting leaves it running. */
  async wait(id: string, options?: CallOptions): Promise<runs.Run> {
    for (;;) {
      const run = await this.routes.call('runs.get', {
        ...options,
        params: { id },
        query: { wait_seconds: 25 },
      });
      if (!isLive(run.state)) return run;
    }
  }

  cancel(id: string): Promise<runs.Run> {
    return this.routes.call('runs.cancel', { params: { id } });
  }

  /** Says what you found on the site for an `unknown` run. */
  resolve(id: string, outcome: 'completed' | 'not_sent'): Promise<runs.Run> {
    return this.routes.call('runs.resolve', { params: { id }, body: { outcome } });
  }

  /** Queues a run or a row again, with corrected values if you give any. It goes on after what the site has of it. */
  retry(id: string, request: runs.RetryRun = {}): Promise<runs.Run> {
    return this.routes.call('runs.retry', { params: { id }, body: request });
  }

  /** What needs a person. */
  async attention(options?: CallOptions): Promise<runs.Attention[]> {
    return (await this.routes.call('runs.attention', options)).attention;
  }

  dismiss(id: string): Promise<runs.Run> {
    return this.routes.call('runs.dismiss', { params: { id } });
  }

  async trace(id: string, options?: CallOptions): Promise<runs.TraceStep[]> {
    return (await this.routes.call('runs.trace', { ...options, params: { id } })).steps;
  }

  /** A JPEG. */
  async picture(id: string, step: number, options?: CallOptions): Bytes {
    return (await this.routes.request('runs.picture', { ...options, params: { id, step } })).body;
  }

  /** A zip file with the run, its trace and the pictures. */
  async export(id: string): Bytes {
    return (await this.routes.request('runs.export', { params: { id } })).body;
  }
}

/**
 * A file's bytes as a batch's `content` and `encoding`.
 * @example await computer.batches.start({ skill, ...rowsContent(await readFile('rows.xlsx')) });
 */
export function rowsContent(bytes: Uint8Array): { content: string; encoding?: 'base64' } {
  try {
    if (!bytes.includes(0)) return { content: new TextDecoder('utf-8', { fatal: true }).decode(bytes) };
  } catch {}
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192)
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return { content: btoa(binary), encoding: 'base64' };
}

/** A skill for each row of a file. */
export class Batches extends ComputerPart {
  start(request: z.input<typeof runs.StartBatch>, options?: StartOptions): Promise<runs.Batch> {
    return this.routes.call('batches.start', { ...keyed(options), body: request });
  }

  /** How its columns and first rows would be read, and what would be refused. Nothing is run. */
  preview(request: z.input<typeof runs.StartBatch>, options?: CallOptions): Promise<runs.BatchPreview> {
    return this.routes.call('batches.preview', { ...options, body: request });
  }

  /** Stores an artifact for a batch's `source` or `files` to name. */
  upload(filename: string, bytes: Upload, options?: CallOptions): Promise<Artifact> {
    return this.routes.call('batches.upload', { ...options, query: { filename }, bytes });
  }

  async list(options?: CallOptions): Promise<runs.Batch[]> {
    return (await this.routes.call('batches.list', options)).batches;
  }

  get(id: string, options?: CallOptions): Promise<runs.Batch> {
    return this.routes.call('batches.get', { ...options, params: { id } });
  }

  /** Resolves when it has ended or paused. Its `counts` say how the rows went. */
  async wait(
    id: string,
    { signal, onProgress }: CallOptions & { onProgress?(batch: runs.Batch): void } = {},
  ): Promise<runs.Batch> {
    for (;;) {
      const batch = await this.routes.call('batches.get', {
        signal,
        params: { id },
        query: { wait_seconds: onProgress ? 1 : 25 },
      });
      if (batch.state !== 'running') return batch;
      onProgress?.(batch);
    }
  }

  pause(id: string): Promise<runs.Batch> {
    return this.routes.call('batches.pause', { params: { id } });
  }

  resume(id: string, request: runs.ResumeBatch = {}): Promise<runs.Batch> {
    return this.routes.call('batches.resume', { params: { id }, body: request });
  }

  cancel(id: string): Promise<runs.Batch> {
    return this.routes.call('batches.cancel', { params: { id } });
  }

  /** Starts a new batch with the rows and settings of a dry run. */
  runForReal(id: string, request: Pick<runs.ResumeBatch, 'secrets'> = {}): Promise<runs.Batch> {
    return this.routes.call('batches.runForReal', { params: { id }, body: request });
  }

  dismiss(id: string): Promise<runs.Batch> {
    return this.routes.call('batches.dismiss', { params: { id } });
  }

  async results(id: string, format: runs.ResultsFormat = 'csv'): Bytes {
    return (await this.routes.request('batches.results', { params: { id }, query: { format } })).body;
  }
}

export class Schedules extends ComputerPart {
  async list(options?: CallOptions): Promise<runs.Schedule[]> {
    return (await this.routes.call('schedules.list', options)).schedules;
  }

  /** @example await computer.schedules.set('nightly', { cron: 'every day at 02:00', time_zone: 'Europe/Berlin', run: { skill } }); */
  set(name: string, schedule: z.input<typeof runs.SetSchedule>): Promise<runs.Schedule> {
    return this.routes.call('schedules.set', { params: { name }, body: schedule });
  }

  /** What is not named stays. `{ paused: true }` pauses it. */
  edit(name: string, changes: z.input<typeof runs.EditSchedule>): Promise<runs.Schedule> {
    return this.routes.call('schedules.edit', { params: { name }, body: changes });
  }

  /** Its `last` names what was started. */
  runNow(name: string): Promise<runs.Schedule> {
    return this.routes.call('schedules.runNow', { params: { name } });
  }

  delete(name: string): Promise<void> {
    return this.routes.call('schedules.delete', { params: { name } });
  }
}

export class Webhooks extends ComputerPart {
  async list(options?: CallOptions): Promise<runs.Webhook[]> {
    return (await this.routes.call('webhooks.list', options)).webhooks;
  }

  /** Its `secret` is shown only here. */
  add(request: z.input<typeof runs.AddWebhook>): Promise<runs.AddedWebhook> {
    return this.routes.call('webhooks.add', { body: request });
  }

  delete(id: string): Promise<void> {
    return this.routes.call('webhooks.delete', { params: { id } });
  }
}
