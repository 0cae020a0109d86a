import type { Call } from './call.ts';
import type { Frame } from './frame.ts';
import type { Located } from './hooks.ts';
import { PART_LENGTH } from './parts.ts';
import type { FrameOutline, Line, Outline } from './shapes.ts';
import { ignoreGone, isGone } from './world.ts';

/** Enough lines to fill one part, however short they are. Huge pages are read no further than needed. */
export const LINES_A_PART = PART_LENGTH / 4;
const FRAME_PATIENCE_MS = 5000;

/** Reads from a frame. A child frame that is hung or going away yields nothing, and holds up no call twice. */
export async function readFrame<Result>(
  call: Call,
  frame: Frame,
  read: () => Promise<Result>,
): Promise<Result | undefined> {
  if (!frame.parent) return reread(call, read);
  if (frame.stalled) return undefined;
  let done = false;
  const result = read()
    .catch(ignoreGone)
    .finally(() => {
      done = true;
      call.tab.emit('change');
    });
  result.catch(() => {});
  if (await call.until(() => done, FRAME_PATIENCE_MS)) return result;
  frame.stalled = true;
  return undefined;
}

/** Reads again if a navigation takes the document away. */
export async function reread<Result>(call: Call, read: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await read();
    } catch (error) {
      if (!isGone(error) || !call.remainingMs) throw error;
      await call.pause(20);
    }
  }
}

/** `read`'s results from every frame that answers, after each has learned its closed shadow roots. */
export async function readFrames<Result>(
  call: Call,
  read: (frame: Frame) => Promise<Result>,
): Promise<[Frame, Result][]> {
  const results = await Promise.all(
    call.tab.frames().map(async (frame): Promise<[Frame, Result][]> => {
      const result = await readFrame(call, frame, async () => {
        await frame.discover();
        return read(frame);
      });
      return result === undefined ? [] : [[frame, result]];
    }),
  );
  return results.flat();
}

interface Scope {
  limit: number;
  /** Look for listeners and closed shadow roots only if the page has new elements. */
  lazy: boolean;
}

async function ownOutline(frame: Frame, ref: string | null, { limit, lazy }: Scope): Promise<FrameOutline> {
  const take = async (): Promise<FrameOutline> => JSON.parse(await frame.ask('outline', ref, limit));
  const first = lazy && frame.discovered ? await take() : undefined;
  if (first && !first.sawNew) return first;
  const learned = await frame.discover();
  return first && !learned ? first : take();
}

async function outlineFrame(call: Call, frame: Frame, ref: string | null, scope: Scope): Promise<Outline> {
  const { title, status, lines } = await ownOutline(frame, ref, scope);
  const own = { title, status, lines, partial: lines.length >= scope.limit, prefix: frame.prefix };
  const shown = new Set(lines.flatMap((line) => (line.role === 'iframe' ? line.ref : [])));
  if (!shown.size) return own;

  const inside = new Map<string | undefined, Line[]>();
  await Promise.all(
    [...frame.children].map(async (child) => {
      const owner = await child.owner().catch(ignoreGone);
      if (!shown.has(owner)) return;
      const outline = await readFrame(call, child, () => outlineFrame(call, child, null, scope));
      inside.set(
        owner,
        outline?.lines ?? [{ depth: 0, role: 'unreadable', name: 'This frame is loading or hung.' }],
      );
      own.partial ||= outline?.partial === true;
    }),
  );
  const nested = (line: Line) =>
    inside.get(line.ref)?.map((inner) => ({ ...inner, depth: inner.depth + line.depth + 1 }));
  return { ...own, lines: lines.flatMap((line) => [line, ...((line.ref && nested(line)) || [])]) };
}

/** The outline of the tab, or of one element, with each frame's below its `iframe` line. */
export function outlineOf(
  call: Call,
  { limit = LINES_A_PART, lazy = false }: Partial<Scope>,
  within?: Located,
): Promise<Outline> {
  if (within) return outlineFrame(call, within.frame, within.ref, { limit, lazy });
  return reread(call, () => outlineFrame(call, call.tab.main, null, { limit, lazy }));
}
