import { EventEmitter, once } from 'node:events';
import type { AgentEvent, EventPage } from '../contract/agent.ts';
import { ConiferError } from '../contract/errors.ts';
import type { AgentDatabase } from './database.ts';
import type { ImageFiles } from './image-files.ts';

/** An event without the fields that all events share. */
export type EventBody = {
  [Type in AgentEvent['type']]: Pick<Extract<AgentEvent, { type: Type }>, 'type' | 'payload'>;
}[AgentEvent['type']];

export type Envelope = Omit<AgentEvent, keyof EventBody | 'schema_version' | 'event_id' | 'ts'>;

export interface FeedOptions {
  /** The last event already seen. Without it, all that is kept. */
  after?: number;
  frames: boolean;
}

const KEPT_FRAMES = 50;
const BATCH = 20;

/** An agent's events. Readers take them from the disk at their own pace, so a slow one costs no memory. */
export class EventFeed {
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly db: AgentDatabase,
    private readonly images: ImageFiles,
    private readonly capacity: number,
  ) {}

  /** Ids go on rising after a reset. */
  get latestId(): number {
    return (
      this.db.prepare<[], number>("SELECT seq FROM sqlite_sequence WHERE name = 'events'").pluck().get() ?? 0
    );
  }

  add(envelope: Envelope, body: EventBody): number {
    const { db } = this;
    const id = this.latestId + 1;
    const event = { schema_version: 2, event_id: id, ts: new Date().toISOString(), ...envelope, ...body };
    db.transaction(() => {
      db.prepare('INSERT INTO events VALUES (?, ?, ?)').run(id, body.type, this.images.stringify(event));
      if (db.prepare('DELETE FROM events WHERE id <= ?').run(id - this.capacity).changes)
        db.prepare('UPDATE task SET expired_through = ?').run(id - this.capacity);
      if (body.type !== 'frame') return;
      const stale = `SELECT id FROM events WHERE type = 'frame' ORDER BY id DESC LIMIT -1 OFFSET ${KEPT_FRAMES}`;
      db.exec(`DELETE FROM events WHERE id IN (${stale})`);
    })();
    this.wake();
    return id;
  }

  /** Wakes the readers that wait for new events. */
  wake(): void {
    this.changes.emit('change');
  }

  page({ after, frames }: FeedOptions, limit: number): EventPage {
    const latest = this.latestId;
    const expired = this.db.prepare<[], number>('SELECT expired_through FROM task').pluck().get() ?? 0;
    if (after !== undefined && (after < expired || after > latest)) {
      const message = `The events after ${after} are not kept. Read the turns, and then the events without a cursor.`;
      throw new ConiferError('history-expired', message);
    }
    const rows = this.db
      .prepare<[number, number, number], { id: number; event: string | null }>(
        "SELECT id, iif(? OR type != 'frame', event, NULL) AS event FROM events WHERE id > ? ORDER BY id LIMIT ?",
      )
      .all(Number(frames), after ?? 0, limit);
    return {
      events: rows
        .flatMap(({ event }) => (event ? this.images.parse<AgentEvent>(event) : []))
        .filter(({ payload }) => payload),
      next_after: rows.at(-1)?.id ?? latest,
      latest_event_id: latest,
    };
  }

  /** A cursor that has expired throws at once. The events then come for as long as `wanted()`. */
  follow(options: FeedOptions, wanted: () => boolean, signal: AbortSignal): AsyncIterable<AgentEvent> {
    const feed = this;
    let page = this.page(options, BATCH);
    return (async function* () {
      for (;;) {
        yield* page.events;
        if (wanted() && page.next_after === feed.latestId) await once(feed.changes, 'change', { signal });
        if (!wanted()) return;
        page = feed.page({ ...options, after: page.next_after }, BATCH);
      }
    })();
  }
}
