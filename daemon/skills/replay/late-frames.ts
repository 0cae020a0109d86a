// Nothing says whether a WebSocket's frame will be answered. How the site treated its like says how long to wait.
import { type Entry, isAnswered, pathOf, requestsIn, type WireRequest } from '../../browser/wire/entries.ts';
import { fieldsOf, operationIn } from '../../browser/wire/fields.ts';
import { REQUEST_PATIENCE_MS } from '../outcome/catch-up.ts';

/** For a frame of which nothing suggests that it asks for data. */
const BRIEF_MS = 1000;

export interface AwaitedFrame {
  frame: WireRequest;
  /** By the wall clock. It is infinite if the answer is owed, and its lack is then a stop. */
  until: number;
}

const kinds = new WeakMap<WireRequest, string>();

function kindOf(frame: WireRequest): string {
  const names = () => new Set(fieldsOf(frame).map(({ name }) => name.replace(/\..*/s, '')));
  const kind = kinds.get(frame) ?? `${pathOf(frame)} ${operationIn(frame) ?? [...names()].join()}`;
  kinds.set(frame, kind);
  return kind;
}

/** The frames that followed an input and lack an answer. `entries` are those of one page. */
export function awaitedFrames(
  entries: Entry[],
  carriesEntry: (frame: WireRequest) => boolean,
): AwaitedFrame[] {
  const frames = requestsIn(entries).filter(({ method, verdict }) => method === 'WS' && verdict !== 'refuse');
  return frames.flatMap((frame) => {
    if (frame.status) return [];
    const input = entries.findLast(({ kind, seq }) => kind === 'input' && seq < frame.seq);
    if (!input) return [];
    const like = frames.filter((other) => kindOf(other) === kindOf(frame));
    const answered = like.findLast(({ status }) => status);
    // A site may answer only the last of several. If it answers each, the rest is close behind.
    if (answered && answered.seq > frame.seq) return { frame, until: (answered.answeredAt ?? 0) + BRIEF_MS };
    const carries = carriesEntry(frame);
    if (answered && carries && frame === like.at(-1)) return { frame, until: Infinity };
    // A kind that goes unanswered costs its time once, and not at each frame.
    const first =
      like.find((other) => other.seq > (answered?.seq ?? 0) && carriesEntry(other) === carries) ?? frame;
    return { frame, until: first.at + (answered || carries ? REQUEST_PATIENCE_MS : BRIEF_MS) };
  });
}

/** Until when any is still worth waiting for. */
export const patienceFor = (awaited: AwaitedFrame[]): number =>
  Math.max(0, ...awaited.map(({ frame, until }) => (isAnswered(frame) ? 0 : until)));
