import type { z } from 'zod';
import { isLive } from '../contract/run-words.ts';
import type * as runs from '../contract/runs.ts';
import type { CallOptions } from './endpoint.ts';
import { ComputerPart } from './route-client.ts';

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

/** A skill for each row of a file. */
export class Batches extends ComputerPart {
  start(request: z.input<typeof runs.StartBatch>, options?: StartOptions): Promise<runs.Batch> {
    return this.routes.call('batches.start', { ...keyed(options), body: request });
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

  async results(id: string, format: 'csv' | 'jsonl' = 'csv'): Bytes {
    return (await this.routes.request('batches.results', { params: { id }, query: { format } })).body;
  }
}

export class Schedules extends ComputerPart {
  async list(options?: CallOptions): Promise<runs.Schedule[]> {
    return (await this.routes.call('schedules.list', options)).schedules;
  }

  /** @example await computer.schedules.set('nightly', { cron: '0 2 * * *', time_zone: 'Europe/Berlin', run: { skill } }); */
  set(name: string, schedule: z.input<typeof runs.SetSchedule>): Promise<runs.Schedule> {
    return this.routes.call('schedules.set', { params: { name }, body: schedule });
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
