import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { Name } from '../contract/computers.ts';
import { ConiferError, hasSlug, messageOf } from '../contract/errors.ts';
import { describeCounts, isAllDone, isLive, STATE_WORDS, wentWell } from '../contract/run-words.ts';
import { type EditSchedule, type Schedule, SetSchedule, type StartBatch } from '../contract/runs.ts';
import type { BatchIntake } from './batch-intake.ts';
import { isStorageError } from './database.ts';
import type { RunParts } from './parts.ts';
import type { RunRequests } from './run-requests.ts';
import { isOver, now } from './run-store.ts';
import { cronOf, inWords, nextTime } from './schedule-times.ts';

const MOST_SCHEDULES = 200;
/** Later than this, a time counts as missed. The clock is also read this often, since a timer stands still while the host sleeps. */
const LATE_MS = 60_000;

/** `unstarted` is the run that says why nothing began at its latest time. */
type Stored = Omit<Schedule, 'in_words' | 'result'> & { unstarted?: string };

const invalid = (message: string) => new ConiferError('invalid-field', message);

const withoutNulls = (settings: object) =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== null));

/** Nobody is there to correct a file that is read anew, and one bad cell must not cost the night. */
const unattended = (batch: StartBatch): StartBatch =>
  batch.source ? { skip_invalid: true, ...batch } : batch;

/** Starts a Computer's runs and batches at their times, and the Computer with them. */
export class Schedules {
  private timer?: NodeJS.Timeout;
  private closed = false;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly parts: RunParts,
    private readonly requests: RunRequests,
    private readonly intake: BatchIntake,
  ) {}

  list(): Schedule[] {
    return this.all().map((schedule) => this.describe(schedule));
  }

  set(name: string, request: SetSchedule): Promise<Schedule> {
    return this.inTurn(async () => {
      const all = this.all();
      const { error } = Name.safeParse(name);
      if (error) throw invalid(`name: ${error.issues[0]?.message}`);
      if (all.filter((other) => other.name !== name).length >= MOST_SCHEDULES)
        throw invalid(`A Computer has at most ${MOST_SCHEDULES} schedules. Delete one.`);
      await this.check(request);
      return this.store({ name, last: all.find((other) => other.name === name)?.last }, request);
    });
  }

  edit(name: string, { paused, run, batch, ...timing }: EditSchedule): Promise<Schedule> {
    return this.inTurn(async () => {
      const before = this.get(name);
      const { time_zone, missed, last, unstarted, reason } = before;
      const cron = before.when ?? before.cron;
      const hasNewRows = batch?.content !== undefined || batch?.source !== undefined;
      const rows = hasNewRows
        ? { content: undefined, encoding: undefined, source: undefined, filename: undefined }
        : {};
      const work =
        run || batch
          ? { run, batch: batch && withoutNulls({ ...this.batchOf(before), ...rows, ...batch }) }
          : { run: before.run, batch: this.batchOf(before) };
      const { data: request, error } = SetSchedule.safeParse({ cron, time_zone, missed, ...timing, ...work });
      if (error)
        throw invalid(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '));
      if (run || batch) await this.check(request);
      const pausing =
        paused === undefined ? { paused: before.paused, reason } : { paused: paused || undefined };
      return this.store({ name, last, unstarted, ...pausing }, request);
    });
  }

  runNow(name: string): Promise<Schedule> {
    return this.inTurn(async () => {
      const schedule = this.get(name);
      if (this.overlaps(schedule))
        throw new ConiferError(
          'run-conflict',
          'What it started last has not ended. Wait for that, or cancel it.',
        );
      await this.start(schedule, randomUUID(), {});
      return this.describe(this.get(name));
    });
  }

  delete(name: string): void {
    const { db } = this.parts.store;
    this.get(name);
    db.durably(() => db.run('DELETE FROM schedules WHERE name = ?', name));
  }

  /** Pauses them all, until a person resumes each. */
  hold(reason: string): void {
    for (const { name, paused } of this.all())
      if (!paused) this.save(name, { paused: true, reason, next_at: null });
  }

  tick(): void {
    void this.inTurn(async () => {
      let wait = LATE_MS;
      try {
        for (const schedule of this.all())
          if (!this.closed && schedule.next_at && schedule.next_at <= now()) await this.fire(schedule);
        const times = this.all().flatMap(({ next_at }) => (next_at ? Date.parse(next_at) - Date.now() : []));
        wait = times.length ? Math.max(0, Math.min(LATE_MS, ...times)) : -1;
      } catch (err) {
        this.parts.computer.log.error({ err }, 'a schedule could not be followed');
      }
      clearTimeout(this.timer);
      if (!this.closed && wait >= 0) this.timer = setTimeout(() => this.tick(), wait);
    });
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
  }

  private all(): Stored[] {
    return this.parts.store.db.records('SELECT record FROM schedules ORDER BY name');
  }

  private get(name: string): Stored {
    const schedule = this.all().find((each) => each.name === name);
    if (schedule) return schedule;
    throw new ConiferError('schedule-not-found', `There is no schedule "${name}". List the schedules.`);
  }

  private async check({ run, batch }: SetSchedule): Promise<void> {
    if (run && Object.keys(this.requests.check(run).secrets).length)
      throw invalid('A schedule is stored, so it takes no secret. Put that in the vault.');
    if (batch) await this.intake.check(unattended(batch));
  }

  private store(kept: Partial<Stored> & { name: string }, { batch, ...request }: SetSchedule): Schedule {
    const { db } = this.parts.store;
    const cron = cronOf(request.cron);
    const next_at = nextTime({ ...request, cron }, new Date());
    if (!next_at) throw invalid('cron: that time never comes.');
    const { content = null, ...settings } = batch ?? {};
    const schedule = {
      ...kept,
      ...request,
      cron,
      when: cron === request.cron ? undefined : request.cron,
      batch: batch && settings,
      next_at: kept.paused ? null : next_at,
    } as Stored;
    db.durably(() =>
      db.run(
        'INSERT OR REPLACE INTO schedules VALUES (?, ?, ?)',
        kept.name,
        JSON.stringify(schedule),
        content,
      ),
    );
    this.tick();
    return this.describe(schedule);
  }

  /** Harmless for one that was deleted meanwhile. */
  private save(name: string, changes: Partial<Stored>): void {
    const { db } = this.parts.store;
    const record = JSON.stringify({ ...this.all().find((each) => each.name === name), ...changes });
    db.durably(() => db.run('UPDATE schedules SET record = ? WHERE name = ?', record, name));
  }

  private batchOf({ name, batch }: Stored): StartBatch | undefined {
    const sql = 'SELECT content FROM schedules WHERE name = ?';
    const [stored] = this.parts.store.db.rows<{ content: string | null }>(sql, name);
    return batch && { ...batch, content: stored?.content ?? undefined };
  }

  private async fire(schedule: Stored): Promise<void> {
    const { name, next_at: due } = schedule;
    const next = { next_at: nextTime(schedule, new Date()) };
    const skip = (state: 'canceled' | 'stopped', reason: string) =>
      this.parts.store.db.durably(() => {
        this.save(name, next);
        this.report(schedule, state, reason);
      });
    if (schedule.missed === 'skip' && Date.now() - Date.parse(due ?? '') > LATE_MS)
      return skip('canceled', `Skipped: the daemon was not running at ${due}.`);
    if (this.overlaps(schedule)) {
      skip('canceled', 'Skipped: the one before has not ended.');
      return this.wake(schedule);
    }
    // By this key, a time is not taken twice if the daemon dies before the next one is stored.
    await this.start(schedule, `${due}`, next).catch((error) => {
      if (isStorageError(error) || this.closed) throw error;
      skip('stopped', messageOf(error));
    });
  }

  private async start(schedule: Stored, time: string, changes: Partial<Stored>): Promise<void> {
    const { name, run } = schedule;
    const origin = { key: `schedule ${name} ${time}`, schedule: name };
    const batch = this.batchOf(schedule);
    const begun = batch
      ? { batch_id: await this.intake.start(unattended(batch), origin) }
      : { run_id: run && this.requests.start(run, origin).id };
    this.save(name, { ...changes, last: { at: now(), ...begun }, unstarted: undefined });
    this.wake(schedule);
  }

  private wake(schedule: Stored): void {
    const { computer, store } = this.parts;
    if (computer.state !== 'stopped') return;
    computer
      .start()
      .catch(
        (error) =>
          store.db.exists && this.report(schedule, 'stopped', `${messageOf(error)} The work stays queued.`),
      );
  }

  private overlaps({ last }: Stored): boolean {
    const { store, batches } = this.parts;
    const { batch_id, run_id } = last ?? {};
    return Boolean(
      ifKept(() => (batch_id ? !batches.get(batch_id).ended_at : run_id && !isOver(store.get(run_id)))),
    );
  }

  /** A time at which nothing ran leaves a record too, so that it is seen and its webhooks are told. */
  private report({ name, run, batch }: Stored, state: 'canceled' | 'stopped', reason: string): void {
    const { store } = this.parts;
    const work = run ?? batch;
    const fields =
      work && 'goal' in work
        ? ({ kind: 'agent', goal: work.goal } as const)
        : ({ kind: 'skill', skill: work?.skill } as const);
    const { id } = store.abandon(
      store.add({ ...fields, state, schedule: name, internal: {} }),
      state,
      reason,
    );
    this.save(name, { unstarted: id });
  }

  private describe({ unstarted, ...schedule }: Stored): Schedule {
    const { store, batches } = this.parts;
    const { run_id = unstarted, batch_id } = unstarted ? {} : (schedule.last ?? {});
    const ofRun = (id: string) => {
      const { state, reason = '' } = store.get(id);
      const text = unstarted
        ? `It did not start. ${reason}`
        : wentWell(state)
          ? STATE_WORDS[state]
          : `${STATE_WORDS[state]}. ${reason}`;
      return { ok: wentWell(state) || isLive(state), text: text.trim(), run_id: id };
    };
    const ofBatch = (id: string) => {
      const batch = batches.describe(batches.get(id));
      const text = `${batch.state === 'ended' ? '' : `${batch.state}: `}${describeCounts(batch)}. ${batch.reason ?? ''}`;
      return { ok: batch.state === 'running' || isAllDone(batch), text: text.trim(), batch_id: id };
    };
    const result = ifKept(() => (run_id ? ofRun(run_id) : batch_id ? ofBatch(batch_id) : undefined));
    return { ...schedule, in_words: inWords(schedule.cron), result };
  }
}

function ifKept<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (hasSlug(error, 'run-not-found', 'batch-not-found')) return undefined;
    throw error;
  }
}
