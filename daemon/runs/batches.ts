import { ConiferError } from '../contract/errors.ts';
import { isLive } from '../contract/run-words.ts';
import type { Batch, ResumeBatch, RunState, StartBatch } from '../contract/runs.ts';
import type { BatchIntake } from './batch-intake.ts';
import type { StoredBatch } from './batch-store.ts';
import type { RunParts } from './parts.ts';
import type { Queue } from './queue.ts';
import type { RunRequests } from './run-requests.ts';
import { canGoOn, now } from './run-store.ts';

const conflict = (message: string) => new ConiferError('run-conflict', message);

/** What a caller can ask of a Computer's batches. */
export class Batches {
  constructor(
    private readonly parts: RunParts,
    private readonly queue: Queue,
    private readonly intake: BatchIntake,
    private readonly requests: RunRequests,
  ) {}

  async start(request: StartBatch, origin?: { key?: string; schedule?: string }): Promise<Batch> {
    return this.get(await this.intake.start(request, origin));
  }

  list(): Batch[] {
    return this.parts.batches.latest().map((batch) => this.describe(batch));
  }

  /** Newest first: the latest, and older ones that are paused or have an unknown row. */
  unsettled(): Batch[] {
    const open = "record ->> 'state' = 'paused' OR id IN (SELECT batch_id FROM runs WHERE state = 'unknown')";
    const latest = this.list();
    const older = this.parts.batches.where(open).filter(({ id }) => !latest.some((batch) => batch.id === id));
    return [...latest, ...older.reverse().map((batch) => this.describe(batch))];
  }

  get(id: string): Batch {
    return this.describe(this.parts.batches.get(id));
  }

  pause(id: string): Batch {
    this.parts.batches.pause(id);
    this.queue.advance();
    return this.get(id);
  }

  async resume(id: string, { retry, canceled, secrets }: ResumeBatch): Promise<Batch> {
    const { store, batches } = this.parts;
    const batch = batches.get(id);
    const counts = store.counts(id);
    if (batch.state === 'canceled' && !batch.ended_at) throw conflict('It is being canceled. Try again.');
    if (retry && counts.canceled && canceled === undefined)
      throw conflict(
        `${counts.canceled} of its rows were canceled. Say whether they run too: --canceled or --no-canceled, or \`canceled\` in the API.`,
      );
    if (secrets) this.queue.secrets.set(id, secrets);
    if (batch.file.hasSecrets && !this.queue.secrets.has(id))
      throw new ConiferError('invalid-field', "This batch's secrets are no longer held. Give them again.");
    const states: RunState[] = [
      ...(retry ? (['stopped', 'unknown'] as const) : []),
      ...(canceled ? (['canceled'] as const) : []),
    ];
    // Paused meanwhile, so that the rows begin in their order, and a crash leaves none queued in a batch that has ended.
    if (states.some((state) => counts[state])) batches.save(id, { state: 'paused', ended_at: undefined });
    for (const state of states)
      await store.change(
        id,
        state,
        (run) => canGoOn(run) && store.requeue(run, {}, { signIns: 0, downSince: undefined }),
      );
    if (/^(paused|running)$/.test(batches.get(id).state))
      batches.save(id, { state: 'running', reason: undefined, waits_until: undefined });
    this.queue.advance();
    return this.get(id);
  }

  /** Rows under way go on to their end, so that their outcome is known. */
  async cancel(id: string): Promise<Batch> {
    const { store, batches, executor } = this.parts;
    const { ended_at, intake } = batches.get(id);
    if (ended_at) return this.get(id);
    // Rows that are being stored are waited for.
    const mark = () => batches.save(id, { state: 'canceled', intake: undefined });
    if (intake) await this.intake.inTurn(mark);
    else mark();
    if (intake?.run_id) await this.requests.cancel(intake.run_id);
    const cancelQueued = () => store.change(id, 'queued', (run) => store.abandon(run, 'canceled'));
    await Promise.all(store.inState('waiting_for_sign_in', id).map((run) => executor.cancel(run.id)));
    await cancelQueued();
    await this.queue.drained(id);
    await cancelQueued();
    if (!batches.get(id).ended_at) batches.halt(id, { ended_at: now() });
    return this.get(id);
  }

  dismiss(id: string): Batch {
    this.parts.batches.save(id, { dismissed: true });
    return this.get(id);
  }

  /** A crash may have cut a cancel short. */
  async finishCancels(): Promise<void> {
    const condition = "record ->> 'state' = 'canceled' AND record ->> 'ended_at' IS NULL";
    for (const { id } of this.parts.batches.where(condition)) await this.cancel(id);
  }

  /** Removes the batches that ended before a time, and gives the ids of their traces. One with an unknown row stays. */
  async *expire(before: string): AsyncGenerator<string> {
    const { store, batches } = this.parts;
    const isOpen = (state: string) => state === 'unknown' || isLive(state as RunState);
    for (const { id } of batches.where("record ->> 'ended_at' < ?", before)) {
      if (Object.keys(store.counts(id)).some(isOpen)) continue;
      this.queue.secrets.delete(id);
      yield* store.remove(id);
      batches.remove(id);
    }
  }

  private describe(stored: StoredBatch): Batch {
    const { name, state } = this.parts.computer;
    const batch = this.parts.batches.describe(stored);
    if (batch.state !== 'running' || (state !== 'stopped' && state !== 'paused')) return batch;
    return {
      ...batch,
      reason: `It waits, since ${name} is ${state}. ${state === 'paused' ? 'Resume' : 'Start'} the Computer.`,
    };
  }
}
