import { EventEmitter } from 'node:events';
import type { Entry, Happening, WireRequest } from './entries.ts';
import { LongPolls } from './long-polls.ts';

const KEPT = 400;
const KEPT_BYTES = 16 * 2 ** 20;

type Unplaced = Happening | Omit<WireRequest, 'seq' | 'tab' | 'at'>;

/** The entries from one moment until it is closed. A request in it goes on changing as its answer comes. */
export interface Span {
  readonly entries: Entry[];
  close(): void;
}

/** What a window's tabs, frames and workers did, in order. */
export class Journal extends EventEmitter<{ entry: [Entry]; change: [] }> {
  private readonly latest: Entry[] = [];
  private readonly polls = new LongPolls();
  private seq = 0;

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  add<Given extends Unplaced>(tab: string, given: Given, at = Date.now()): Given & Entry {
    const entry = { ...given, seq: ++this.seq, tab, at } as Given & Entry;
    this.latest.push(entry);
    while (this.latest.length > KEPT || this.bytes > KEPT_BYTES) this.forgetOne();
    this.emit('entry', entry);
    const added: Entry = entry;
    if (added.kind === 'request')
      this.polls.note(added, this.latest, () => this.update(added, { isPoll: true }));
    this.emit('change');
    return entry;
  }

  update(request: WireRequest, changes: Partial<WireRequest>): void {
    if (changes.status) request.answeredAt ??= Date.now();
    if (request.isArriving && changes.isArriving === false) request.answeredAt = Date.now();
    Object.assign(request, changes);
    this.emit('change');
  }

  /** What is still remembered of a tab. */
  of(tab: string): Entry[] {
    return this.latest.filter((entry) => entry.tab === tab);
  }

  /** Of one tab, or of all. */
  span(tab?: string): Span {
    const entries: Entry[] = [];
    const keep = (entry: Entry) => void ((tab ?? entry.tab) === entry.tab && entries.push(entry));
    this.on('entry', keep);
    return { entries, close: () => void this.off('entry', keep) };
  }

  private get bytes(): number {
    const sizeOf = (entry: Entry) =>
      entry.kind === 'request' ? (entry.body?.length ?? 0) + (entry.answer?.length ?? 0) : 0;
    return this.latest.reduce((sum, entry) => sum + sizeOf(entry), 0);
  }

  /** Pictures and styles go first, so that a heavy page doesn't push out the request that led to it. */
  private forgetOne(): void {
    const isMinor = (entry: Entry) =>
      entry.kind !== 'request' || (!/^(Fetch|XHR|Document)$/.test(entry.type) && !entry.body);
    this.latest.splice(Math.max(0, this.latest.slice(0, KEPT / 2).findIndex(isMinor)), 1);
  }
}
