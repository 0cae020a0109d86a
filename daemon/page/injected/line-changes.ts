// A long page's outline takes longer to send than to make, so a report is sent only the lines that differ.
import { commonEnds } from '../common-ends.ts';
import type { Line, Splice } from '../script-types.ts';

let last = { id: 0, lines: [] as Line[] };

function isSame(a: Line | undefined, b: Line | undefined): boolean {
  if (!a || !b) return false;
  let key: keyof Line;
  for (key in a) if (a[key] !== b[key] && JSON.stringify(a[key]) !== JSON.stringify(b[key])) return false;
  for (key in b) if (!(key in a)) return false;
  return true;
}

/** `since` is the id of the outline that the caller has. */
export function spliceOf(lines: Line[], since: number): { lines: Line[]; splice: Splice } {
  const { head, tail } = commonEnds(since === last.id ? last.lines : [], lines, isSame);
  last = { id: Math.random(), lines };
  return { lines: lines.slice(head, lines.length - tail), splice: { id: last.id, head, tail } };
}
