import type { Located } from '../hooks.ts';
import type { Operation } from '../operation.ts';
import type { FrameOutline, Line, Outline } from '../script-types.ts';
import type { Frame } from '../tabs/frame.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { readFrame, retryRead } from '../tabs/read-frames.ts';
import { PART_LENGTH } from '../text-parts.ts';

/** Enough lines to fill one part, however short they are. Huge pages are read no further than needed. */
export const LINES_A_PART = PART_LENGTH / 4;

interface Scope {
  limit: number;
  /** Look for listeners and closed shadow roots only if the page has new elements. */
  lazy: boolean;
  /** Leave out what a modal dialog covers. */
  inFront: boolean;
}

const lastReported = new WeakMap<Frame, { id: number; lines: Line[] }>();

/** The lines that have not changed are the same objects as before. */
async function outlineByChanges(frame: Frame, limit: number, inFront: boolean): Promise<FrameOutline> {
  const { id = 0, lines: before = [] } = lastReported.get(frame) ?? {};
  const { splice, ...outline }: Required<FrameOutline> = JSON.parse(
    await frame.ask('outline', null, limit, inFront, id),
  );
  const lines = before.slice(0, splice.head).concat(outline.lines, before.slice(before.length - splice.tail));
  lastReported.set(frame, { id: splice.id, lines });
  return { ...outline, lines };
}

async function ownOutline(
  frame: Frame,
  ref: string | null,
  { limit, lazy, inFront }: Scope,
): Promise<FrameOutline> {
  const take = async (): Promise<FrameOutline> =>
    lazy && !ref
      ? outlineByChanges(frame, limit, inFront)
      : JSON.parse(await frame.ask('outline', ref, limit, inFront));
  const first = lazy && frame.discovered ? await take() : undefined;
  if (first && !first.sawNew) return first;
  const learned = await frame.discover();
  return first && !learned ? first : take();
}

async function outlineFrame(
  operation: Operation,
  frame: Frame,
  ref: string | null,
  scope: Scope,
): Promise<Outline> {
  const { title, status, lines } = await ownOutline(frame, ref, scope);
  const own = { title, status, lines, partial: lines.length >= scope.limit, prefix: frame.prefix };
  const shown = new Set(lines.flatMap((line) => (line.role === 'iframe' ? line.ref : [])));
  if (!shown.size) return own;

  const inside = new Map<string | undefined, Line[]>();
  await Promise.all(
    [...frame.children].map(async (child) => {
      const owner = await child.owner().catch(ignoreGone);
      if (!shown.has(owner)) return;
      const outline = await readFrame(operation, child, () => outlineFrame(operation, child, null, scope));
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
  operation: Operation,
  { limit = LINES_A_PART, lazy = false, inFront = true }: Partial<Scope>,
  within?: Located,
): Promise<Outline> {
  if (within) return outlineFrame(operation, within.frame, within.ref, { limit, lazy, inFront });
  return retryRead(operation, () =>
    outlineFrame(operation, operation.tab.main, null, { limit, lazy, inFront }),
  );
}
