import { Cron } from 'croner';
import type { Computer } from '../computer/computer.ts';
import { Name } from '../contract/computers.ts';
import { ConiferError, hasSlug, messageOf } from '../contract/errors.ts';
import type { Schedule, SetSchedule } from '../contract/runs.ts';
import type { Batches } from './batches.ts';
import type { Queue } from './queue.ts';
import { isOver, now, type RunStore } from './run-store.ts';

const MOST_SCHEDULES = 200;
/** Later than this, a time counts as missed. The clock is also read this often, since a timer stands still while the host sleeps. */
const LATE_MS = 60_000;

export function nextTime(
  { cron, time_zone }: Pick<Schedule, 'cron' | 'time_zone'>,
  after: Date,
): string | null {
  try {
    return new Cron(cron, { timezone: time_zone }).nextRun(after)?.toISOString() ?? null;
  } catch (error) {
    throw new ConiferError('invalid-field', `cron: ${messageOf(error).replace(/^CronPattern: /, '')}`);
  }
}

/** Starts a Computer's runs and batches at their times, and the Computer with them. */
export class Schedules {
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly computer: Computer,
    private readonly store: RunStore,
    private readonly queue: Queue,
    private readonly batches: Batches,
  ) {}

  list(): Schedule[] {
    return this.store.db.records('SELECT record FROM schedules ORDER BY name');
  }

  set(name: string, { batch, ...request }: SetSchedule): Schedule {
    const { db } = this.store;
    const all = this.list();
    const { error } = Name.safeParse(name);
    if (error) throw new ConiferError('invalid-field', `name: ${error.issues[0]?.message}`);
    if (all.filter((other) => other.name !== name).length >= MOST_SCHEDULES)
      throw new ConiferError(
        'invalid-field',
        `A Computer has at most ${MOST_SCHEDULES} schedules. Delete one.`,
      );
    const next_at = nextTime(request, new Date());
    if (!next_at) throw new ConiferError('invalid-field', 'cron: that time never comes.');
    if (batch) this.batches.check(batch);
    if (request.run && Object.keys(this.queue.check(request.run).secrets).length)
      throw new ConiferError(
        'invalid-field',
        'A schedule is stored, so it takes no secret. Put that in the vault.',
      );
    const { content = null, ...settings } = batch ?? {};
    const last = all.find((other) => other.name === name)?.last;
    const schedule = { name, ...request, batch: batch && settings, next_at, last } as Schedule;
    db.durably(() =>
      db.run('INSERT OR REPLACE INTO schedules VALUES (?, ?, ?)', name, JSON.stringify(schedule), content),
    );
    this.tick();
    return schedule;
  }

  delete(name: string): void {
    const { db } = this.store;
    if (!db.durably(() => db.run('DELETE FROM schedules WHERE name = ?', name)))
      throw new ConiferError('schedule-not-found', `There is no schedule "${name}". List the schedules.`);
  }

  tick(): void {
    clearTimeout(this.timer);
    let wait = LATE_MS;
    try {
      for (const schedule of this.list())
        if (schedule.next_at && schedule.next_at <= now()) this.fire(schedule);
      const times = this.list().flatMap(({ next_at }) => (next_at ? Date.parse(next_at) - Date.now() : []));
      if (!times.length) return;
      wait = Math.max(0, Math.min(LATE_MS, ...times));
    } catch (err) {
      this.computer.log.error({ err }, 'a schedule could not be followed');
    }
    this.timer = setTimeout(() => this.tick(), wait);
  }

  close(): void {
    clearTimeout(this.timer);
  }

  /** The run and the next time are stored together, so a time is never taken twice. */
  private fire(schedule: Schedule): void {
    const { db } = this.store;
    const isMissed = schedule.missed === 'skip' && Date.now() - Date.parse(schedule.next_at ?? '') > LATE_MS;
    const save = (last: Schedule['last']) =>
      db.run(
        'UPDATE schedules SET record = ? WHERE name = ?',
        JSON.stringify({ ...schedule, last, next_at: nextTime(schedule, new Date()) }),
        schedule.name,
      );
    const skip = (state: 'canceled' | 'stopped', reason: string) => {
      db.durably(() => save(schedule.last));
      this.report(schedule, state, reason);
    };
    try {
      if (isMissed) skip('canceled', `Skipped: the daemon was not running at ${schedule.next_at}.`);
      else if (this.overlaps(schedule)) skip('canceled', 'Skipped: the one before has not ended.');
      else db.durably(() => save({ at: now(), ...this.start(schedule) }));
    } catch (error) {
      skip('stopped', messageOf(error));
      return;
    }
    if (!isMissed && this.computer.state === 'stopped')
      this.computer
        .start()
        .catch(
          (error) =>
            this.store.db.exists &&
            this.report(schedule, 'stopped', `${messageOf(error)} The work stays queued.`),
        );
  }

  private start({ name, run, batch }: Schedule): { run_id?: string; batch_id?: string } {
    if (run) return { run_id: this.queue.add(run, { schedule: name }).id };
    const [{ content = '' } = {}] = this.store.db.rows<{ content: string }>(
      'SELECT content FROM schedules WHERE name = ?',
      name,
    );
    return { batch_id: batch && this.batches.start({ ...batch, content }, { schedule: name }).id };
  }

  private overlaps({ last }: Schedule): boolean {
    try {
      if (last?.batch_id) return !this.batches.stored(last.batch_id).ended_at;
      return last?.run_id !== undefined && !isOver(this.store.get(last.run_id));
    } catch (error) {
      if (hasSlug(error, 'run-not-found', 'batch-not-found')) return false;
      throw error;
    }
  }

  /** A time at which nothing ran leaves a record too, so that it is seen and its webhooks are told. */
  private report({ name, run, batch }: Schedule, state: 'canceled' | 'stopped', reason: string): void {
    const work = run ?? batch;
    const fields =
      work && 'goal' in work
        ? ({ kind: 'agent', goal: work.goal } as const)
        : ({ kind: 'skill', skill: work?.skill } as const);
    this.store.end(this.store.add({ ...fields, state, schedule: name, internal: {} }), state, { reason });
  }
}
