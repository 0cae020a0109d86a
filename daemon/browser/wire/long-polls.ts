import { type Entry, isFetch, type WireRequest } from './entries.ts';

const HELD_MS = 4000;
const AGAIN_MS = 1000;
const MOST_KNOWN = 200;

/** A poll's first request may have other numbers, such as a limit in place of a cursor. */
const subjectOf = ({ url }: WireRequest) => url.replace(/[?&][^=&]*=\d+(?=&|$)/g, '');
const kindOf = ({ url }: WireRequest) => url.replace(/(?<=[?&][^=&]*=)\d+(?=&|$)/g, '');

/** Knows a long poll by two things: its page asks again as soon as it has an answer, and the site has once held it for long. */
export class LongPolls {
  private readonly known = new Set<string>();

  /** `earlier` are the entries before the request. */
  note(request: WireRequest, earlier: Entry[], mark: () => void): void {
    if (request.method !== 'GET' || !isFetch(request)) return;
    const since = request.at - AGAIN_MS;
    const isBefore = (entry: Entry): entry is WireRequest =>
      entry.kind === 'request' && (entry.answeredAt ?? 0) > since && subjectOf(entry) === subjectOf(request);
    const own = earlier.filter(({ tab }) => tab === request.tab);
    const answeredAt = own.findLast(isBefore)?.answeredAt;
    if (!answeredAt || own.some(({ kind, at }) => /^(input|navigation)$/.test(kind) && at >= answeredAt))
      return;
    const kind = kindOf(request);
    if (this.known.has(kind)) mark();
    else
      setTimeout(() => {
        // A site may send the headers at once, and hold the body.
        if ((request.done || request.status) && !request.isArriving) return;
        if (this.known.size >= MOST_KNOWN) this.known.clear();
        this.known.add(kind);
        mark();
      }, HELD_MS).unref();
  }
}
