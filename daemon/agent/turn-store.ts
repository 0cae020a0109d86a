import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import type { Activity, Constraints, FileRef, Turn, Usage } from '../contract/agent.ts';
import type { Change } from '../contract/changes.ts';
import type { AgentConfig } from '../contract/config/agent.ts';
import type { LimitsConfig } from '../contract/config/limits.ts';
import { ConiferError } from '../contract/errors.ts';
import { type AgentDatabase, openDatabase } from './database.ts';
import { type Envelope, type EventBody, EventFeed } from './event-feed.ts';
import type { AgentHost } from './host.ts';
import { ImageFiles } from './image-files.ts';
import { type Outcome, stateAfter } from './outcome.ts';
import { describeUsage, NO_TOKENS } from './usage.ts';

/** A turn, with what is needed to answer it, or to close it after a crash. */
export interface TurnRecord {
  turn: Turn;
  goal: string;
  context?: string;
  constraints: Constraints;
  answer?: string;
  usage: Usage;
  artifacts: FileRef[];
  changes?: Change[];
  repairs?: { name: string; version: number }[];
  /** The one that is running. */
  activity?: Activity;
}

export const newId = (prefix: string) => `${prefix}_${randomBytes(12).toString('hex')}`;

export function newRecord(
  { goal, context, constraints }: Pick<TurnRecord, 'goal' | 'context' | 'constraints'>,
  prices: AgentConfig['prices'],
): TurnRecord {
  const turn: Turn = {
    turn_id: newId('turn'),
    state: 'running',
    result: null,
    started_at: new Date().toISOString(),
    ended_at: null,
    first_event_id: 0,
    last_event_id: 0,
  };
  return { turn, goal, context, constraints, usage: describeUsage(NO_TOKENS, 0, 0, prices), artifacts: [] };
}

/** An agent's stored task, turns and events. */
export class TurnStore {
  readonly db: AgentDatabase;
  readonly images: ImageFiles;
  readonly feed: EventFeed;
  task: { id: string; created_at: string };
  /** Held in memory, so that its result can be read even when the disk is too full to store it. */
  latest: TurnRecord | undefined;

  constructor(
    { stateDir, damage }: Pick<AgentHost, 'stateDir' | 'damage'>,
    private readonly limits: LimitsConfig,
    log: Logger,
    private readonly envelope: () => Omit<Envelope, 'task_id' | 'turn_id'>,
  ) {
    this.db = openDatabase(stateDir, damage);
    this.images = new ImageFiles(stateDir, log);
    try {
      this.feed = new EventFeed(this.db, this.images, limits.event_history);
      this.task = this.db.prepare<[], this['task']>('SELECT id, created_at FROM task').get() ?? this.clear();
      [this.latest] = this.select('ORDER BY place DESC LIMIT 1');
      if (this.latest && !this.latest.turn.result) {
        const summary = 'The daemon stopped during this turn. Run another to go on from where it was.';
        this.finish(this.latest, { reason: 'coordinator_restarted', summary });
      }
    } catch (error) {
      this.db.close();
      throw error;
    }
  }

  /** The latest `limit` turns, or the latest of those before the turn `before`. Oldest first. */
  page({ limit = -1, before }: { limit?: number; before?: string }): TurnRecord[] {
    if (before === undefined) return this.select('ORDER BY place DESC LIMIT ?', limit).reverse();
    const earlier = 'WHERE place < (SELECT place FROM turns WHERE id = ?) ORDER BY place DESC LIMIT ?';
    return this.select(earlier, this.get(before).turn.turn_id, limit).reverse();
  }

  get(turnId: string): TurnRecord {
    const [record] = this.select('WHERE id = ?', turnId);
    if (record) return record;
    throw new ConiferError('turn-not-found', "This agent has no such turn. List the agent's turns.");
  }

  withKey(idempotencyKey: string): TurnRecord | undefined {
    return this.select('WHERE idempotency_key = ?', idempotencyKey)[0];
  }

  /** Stores a new turn together with what `alongside` stores, or nothing. */
  begin(record: TurnRecord, idempotencyKey: string | undefined, alongside: () => void): void {
    try {
      this.db.transaction(() => {
        this.db
          .prepare('INSERT INTO turns (id, idempotency_key, record) VALUES (?, ?, ?)')
          .run(record.turn.turn_id, idempotencyKey ?? null, JSON.stringify(record));
        alongside();
        this.db
          .prepare('DELETE FROM turns WHERE place <= (SELECT max(place) FROM turns) - ?')
          .run(this.limits.turn_history);
      })();
      this.latest = record;
    } catch (error) {
      this.latest = undefined;
      [this.latest] = this.select('ORDER BY place DESC LIMIT 1');
      throw error;
    }
  }

  private save(record: TurnRecord): void {
    this.db
      .prepare('UPDATE turns SET record = ? WHERE id = ?')
      .run(JSON.stringify(record), record.turn.turn_id);
  }

  /** Adds an event to a turn, and stores the turn as it now is. */
  emit(record: TurnRecord, body: EventBody): void {
    const { turn } = record;
    this.db.transaction(() => {
      const id = this.feed.add({ ...this.envelope(), task_id: this.task.id, turn_id: turn.turn_id }, body);
      turn.first_event_id ||= id;
      if (!turn.result || body.type === 'result') turn.last_event_id = id;
      if (body.type === 'activity')
        record.activity = body.payload.state === 'running' ? body.payload : undefined;
      this.save(record);
    })();
  }

  finish(record: TurnRecord, { reason, ...said }: Outcome): void {
    const { turn, activity, usage, artifacts, repairs, changes } = record;
    const result = { terminal_reason: reason, ...said, artifacts, usage, repairs, changes };
    Object.assign(turn, { state: stateAfter(reason), ended_at: new Date().toISOString(), result });
    this.db.transaction(() => {
      if (activity) this.emit(record, { type: 'activity', payload: { ...activity, state: 'interrupted' } });
      this.emit(record, { type: 'result', payload: result });
    })();
    this.sweepImages();
  }

  markAnswered(asked: TurnRecord, answer: string, next: TurnRecord): void {
    Object.assign(asked.turn, { state: 'answered', next_turn_id: next.turn.turn_id });
    this.save(Object.assign(asked, { answer }));
  }

  /** Closes a question that nobody will answer. */
  withdraw(record: TurnRecord): void {
    const { turn } = record;
    turn.state = 'canceled';
    if (turn.result) turn.result.terminal_reason = 'canceled';
    this.emit(record, { type: 'status', payload: { state: 'canceled', text: 'The question was closed' } });
  }

  /** Forgets everything, and begins a new task. */
  clear(): this['task'] {
    const task = { id: newId('task'), created_at: new Date().toISOString() };
    this.db.transaction(() => {
      this.db.exec('DELETE FROM task; DELETE FROM turns; DELETE FROM history; DELETE FROM events');
      this.db.prepare('INSERT INTO task (id, created_at) VALUES (@id, @created_at)').run(task);
    })();
    this.task = task;
    this.latest = undefined;
    this.feed.wake();
    this.sweepImages();
    return task;
  }

  async close(): Promise<void> {
    this.feed.wake();
    await this.images.settled();
    this.db.close();
  }

  private sweepImages(): void {
    const rows = "SELECT event FROM events WHERE type = 'frame' UNION ALL SELECT entry FROM history";
    this.images.sweep(() => this.db.prepare<[], string>(rows).pluck().all());
  }

  private select(clause: string, ...values: (string | number)[]): TurnRecord[] {
    const rows = this.db.prepare<unknown[], string>(`SELECT record FROM turns ${clause}`).pluck();
    return rows.all(...values).map((row) => {
      const record: TurnRecord = JSON.parse(row);
      return record.turn.turn_id === this.latest?.turn.turn_id ? this.latest : record;
    });
  }
}
