import { EventEmitter } from 'node:events';
import { isInDoubt } from '../../contract/change-words.ts';
import type { Change } from '../../contract/changes.ts';

const MOST_KINDS = 100;

const isSame = (a?: Change, b?: Change) => JSON.stringify(a) === JSON.stringify(b);

/** Changes in order, with like ones counted. A long list loses paths, and never an outcome. */
export class Tally {
  private readonly kinds = new Map<string, Change>();

  add(change: Change): this {
    const { method, outcome, background, url } = change;
    const isRoom = this.kinds.size < MOST_KINDS || this.kinds.has(JSON.stringify(change));
    const kept = isRoom ? change : { method, outcome, background, url: `${URL.parse(url)?.origin ?? ''}/…` };
    const key = JSON.stringify(kept);
    const earlier = this.kinds.get(key);
    this.kinds.set(key, earlier ? { ...earlier, count: (earlier.count ?? 1) + 1 } : kept);
    return this;
  }

  list(): Change[] {
    return [...this.kinds.values()];
  }
}

/** What is known of a change that has no outcome yet. */
export interface OpenChange {
  change: Change;
  told?: Change;
}

/** The changes that a caller has not yet been told of, and all those of a turn. */
export class ChangeLog extends EventEmitter<{ change: [] }> {
  /** Counts those that were meant, and may not have been made. */
  doubts = 0;
  /** Counts all that were meant. */
  meant = 0;
  private news = new Tally();
  private turn = new Tally();
  private readonly pending = new Set<OpenChange>();

  get open(): OpenChange[] {
    return [...this.pending];
  }

  begin(change: Change): OpenChange {
    const entry = { change };
    this.pending.add(entry);
    return entry;
  }

  update(entry: OpenChange, change: Change): void {
    if (isSame(entry.change, change)) return;
    entry.change = change;
    this.emit('change');
  }

  /** Without `change`, it turned out to be none. */
  end(entry: OpenChange, change?: Change): void {
    if (!this.pending.delete(entry)) return;
    if (change) this.add(change, isSame(entry.told, change));
    this.emit('change');
  }

  add(change: Change, isTold = false): void {
    this.doubts += Number(isInDoubt(change));
    this.meant += Number(!change.background);
    if (!isTold) this.news.add(change);
    this.turn.add(change);
  }

  /** One that is still open is told as it stands, and again when it has its outcome. */
  takeNews(): Change[] {
    const { news } = this;
    this.news = new Tally();
    for (const entry of this.pending) {
      if (entry.told !== entry.change) news.add(entry.change);
      entry.told = entry.change;
    }
    return news.list();
  }

  beginTurn(): void {
    this.turn = new Tally();
    this.news = new Tally();
    this.pending.clear();
  }

  ofTurn(): Change[] {
    return [
      ...this.turn.list(),
      ...this.open.reduce((open, { change }) => open.add(change), new Tally()).list(),
    ];
  }
}
